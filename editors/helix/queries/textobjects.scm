(processor_declaration name: (_) (_)* @function.inside) @function.around
(bundle_declaration name: (_) (_)* @function.inside) @function.around
(network_declaration name: (_) (_)* @function.inside) @function.around
(test_declaration title: (_) (_)* @test.inside) @test.around

(type_declaration (annotation)* @class.inside) @class.around
(enum_declaration (member)* @class.inside) @class.around
(record_declaration [(field) (fields)]* @class.inside) @class.around
(extend_declaration [(field) (fields)]* @class.inside) @class.around
[(field_declaration) (const_declaration)] @class.around

(ports (field) @parameter.inside @parameter.around)
(parameters ((parameter) @parameter.inside . ","? @parameter.around) @parameter.around)
(results ((result) @parameter.inside . ","? @parameter.around) @parameter.around)
(type_parameters ((type_parameter) @parameter.inside . ","? @parameter.around) @parameter.around)
(arguments ((_) @parameter.inside . ","? @parameter.around) @parameter.around)

[(step) (wire) (member) (field) (match_arm)] @entry.around
(entry value: (_) @entry.inside) @entry.around
(list (_) @entry.around)

(comment) @comment.inside
(comment)+ @comment.around
