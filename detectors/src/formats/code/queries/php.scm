[(function_definition) (method_declaration)] @function
[(class_declaration) (enum_declaration)] @class
(interface_declaration) @interface
(trait_declaration) @trait
(const_declaration (const_element . (name) @name)) @constant
(enum_case) @constant
(property_declaration (property_element) @name) @field
[(php_tag) (declare_statement) (namespace_use_declaration)] @import
(namespace_definition !body) @import
(attribute_list) @attribute
[(namespace_definition) (compound_statement)] @wrapper
