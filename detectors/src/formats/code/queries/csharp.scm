[(class_declaration) (struct_declaration) (record_declaration)] @class
(interface_declaration) @interface
(enum_declaration) @enum
(delegate_declaration) @type
[
  (method_declaration) (constructor_declaration) (destructor_declaration) (local_function_statement)
] @function
(operator_declaration operator: _ @name) @function
(conversion_operator_declaration type: (_) @name) @function
(indexer_declaration "this" @name) @function
[(property_declaration) (event_declaration)] @field
(field_declaration (variable_declaration (variable_declarator) @name)) @field
(event_field_declaration (variable_declaration (variable_declarator) @name)) @field
(using_directive) @import
(attribute_list) @attribute
[
  (namespace_declaration) (declaration_list) (global_statement) (preproc_if) (preproc_else)
] @wrapper
