[
  (type_declaration)
  (enum_declaration)
  (record_declaration)
  (extend_declaration)
  (processor_declaration)
  (bundle_declaration)
  (network_declaration)
  (test_declaration)
  (fields)
  (ports)
  (preconditions)
  (core)
  (hints)
  (wires)
  (bundle_output)
  (if_statement)
  (for_statement)
  (match_statement)
  (match_arm)
] @indent @extend

; These add up, as in `- phases:`, where two start on one line.
[(step) (phases) (arcs) (binds)] @indent.always @extend

; Most often these are the last lines of their step or block.
[(target) (action) (break_statement) (continue_statement) (return_statement)] @extend.prevent-once

[(parenthesized) (list) (comprehension) (record) (arguments) (parameters)] @indent
[")" "]" "}"] @outdent

(elif_clause "elif" @outdent)
(else_clause "else" @outdent)
