(template_parameter_list) @attribute
(class_specifier body: (_)) @class
(struct_specifier body: (_)) @class
(field_declaration type: [(class_specifier body: (_)) (struct_specifier body: (_)) (enum_specifier body: (_))]) @wrapper
(field_declaration declarator: [
  (function_declarator)
  (pointer_declarator (function_declarator))
  (reference_declarator (function_declarator))
]) @function
(declaration declarator: (reference_declarator (function_declarator))) @function
(field_declaration) @field
[(alias_declaration) (concept_definition)] @type
(using_declaration) @import
[(namespace_definition) (template_declaration)] @wrapper
