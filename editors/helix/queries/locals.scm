; An `if` is not a scope in RUNS.
[
  (processor_declaration)
  (bundle_declaration)
  (network_declaration)
  (for_statement)
] @local.scope

(ports (field name: (identifier) @local.definition.variable.parameter))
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
