; Where two patterns capture one node, the later wins.

(identifier) @variable
((identifier) @constant
  (#match? @constant "^[A-Z][A-Z0-9_]*$"))
((identifier) @variable.builtin
  (#eq? @variable.builtin "slot"))
(prefix) @namespace

[(field_identifier) (element_field)] @variable.other.member
(field name: (identifier) @variable.other.member)
(ports (field name: (identifier) @variable.parameter))
(parameter name: (identifier) @variable.parameter)
(result name: (identifier) @variable.parameter)
(member name: (identifier) @type.enum.variant)
(member (parameters (parameter name: (identifier) @variable.other.member)))
(_ member: [
  (identifier) @type.enum.variant
  (qualified_name (identifier) @type.enum.variant)
  (field_access (field_identifier) @type.enum.variant)
])
(call function: (field_access (field_identifier) @type.enum.variant))
(type_parameter name: (identifier) @type.parameter)
(type_parameter bound: (identifier) @type.builtin)

(named_type [(identifier) @type (qualified_name (identifier) @type)])
((named_type (identifier) @type.builtin)
  (#match? @type.builtin "^(int|u?int(8|16|32|64)|[iu](8|16|32|64)|float(32)?|fixed16|bool|string)$"))

(type_declaration name: [(identifier) @type (qualified_name (identifier) @type)])
(enum_declaration name: [(identifier) @type (qualified_name (identifier) @type)])
(field_declaration name: [(identifier) @type (qualified_name (identifier) @type)])
(record_declaration name: [(identifier) @type (qualified_name (identifier) @type)])
(extend_declaration name: [(identifier) @type (qualified_name (identifier) @type)])
(const_declaration name: [(identifier) @constant (qualified_name (identifier) @constant)])
(processor_declaration name: [(identifier) @function (qualified_name (identifier) @function)])
(bundle_declaration name: [(identifier) @function (qualified_name (identifier) @function)])
(network_declaration name: [(identifier) @function (qualified_name (identifier) @function)])

(target [(identifier) @function (qualified_name (identifier) @function)])
(call function: [(identifier) @function (qualified_name (identifier) @function)])
((call function: (identifier) @function.builtin)
  (#any-of? @function.builtin "len" "capacity" "min" "max" "abs" "clamp" "sqrt" "floor" "range"))

; These read as calls, and are calls only where such a Processor is declared.
((call_statement (call function: (identifier) @keyword.control.return))
  (#eq? @keyword.control.return "return"))
((call_statement (call function: (identifier) @keyword.control))
  (#any-of? @keyword.control "expect" "advance"))

(integer) @constant.numeric.integer
(float) @constant.numeric.float
(boolean) @constant.builtin.boolean
(none) @constant.builtin
[(string) (text)] @string
(reference) @string.special
(key) @attribute
(comment) @comment.line

["type" "enum" "field" "record" "const" "extend" "let"] @keyword.storage.type
["processor" "bundle" "network" "test"] @keyword.function
["if" "then" "elif" "else" "match" "guard"] @keyword.control.conditional
["for" "in" "from" "break" "continue" "dispatch" "iterate"] @keyword.control.repeat
"return" @keyword.control.return
["expect" "advance"] @keyword.control
"inout" @keyword.storage.modifier
["and" "or" "not" "is" "as" "with"] @keyword.operator

[
  "fields" "default" "source" "legend" "max" "seed"
  "inputs" "outputs" "requires" "produces" "state"
  "preconditions" "core" "hints" "wires" "output"
  "phases" "arcs" "binds" "skip" "remove" "order" "ascending" "descending"
] @keyword

[
  "=" "+=" "-=" "*=" "/="
  "==" "!=" "<" "<=" ">" ">="
  "+" "-" "++" "*" "/" "%" "~" "|" "^" "&" "<<" ">>" ">>>" "?" "??" "->"
] @operator

["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ":" ";" "."] @punctuation.delimiter
(step "-" @punctuation.special)
(wire "-" @punctuation.special)
(element) @variable.builtin
