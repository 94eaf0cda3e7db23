[(function_signature) (method_signature) (abstract_method_signature)] @function
(abstract_class_declaration) @class
(interface_declaration) @interface
[(module) (internal_module)] @module
(enum_declaration) @enum
(type_alias_declaration) @type
(public_field_definition value: (arrow_function body: (_) @body)) @function
[(public_field_definition) (property_signature)] @field
(ambient_declaration) @wrapper
