(function_declaration) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner))) @function
[(const_declaration "(") (var_declaration (var_spec_list))] @group
(type_spec type: (struct_type (field_declaration_list) @body)) @struct
(type_spec type: (interface_type "{" @body)) @interface
(method_elem) @function
[(type_spec) (type_alias)] @type
(const_spec) @constant
(var_spec) @variable
(import_declaration) @import
[(const_declaration) (var_declaration) (var_spec_list) (interface_type)] @wrapper
