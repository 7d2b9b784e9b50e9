; An `if` is not a scope in RUNS.
[
  (processor_declaration)
  (bundle_declaration)
  (network_declaration)
  (test_declaration)
  (for_statement)
  (comprehension)
] @local.scope

(ports (field name: (identifier) @local.definition.variable.parameter))
(processor_declaration (parameters (parameter name: (identifier) @local.definition.variable.parameter)))
(bundle_declaration (parameters (parameter name: (identifier) @local.definition.variable.parameter)))
(network_declaration (parameters (parameter name: (identifier) @local.definition.variable.parameter)))
(result name: (identifier) @local.definition.variable.parameter)
(comprehension name: (identifier) @local.definition.variable)
(let_statement name: (identifier) @local.definition.variable)
(for_statement name: (identifier) @local.definition.variable)
(carried name: (identifier) @local.definition.variable)
(wire name: (identifier) @local.definition.variable)

; Only a value can be a local. In `ball: ball`, the second word is still a type.
(_expression/identifier) @local.reference
(field_access . (identifier) @local.reference)
(index . (identifier) @local.reference)
(with . (identifier) @local.reference)
(_ place: (identifier) @local.reference)
