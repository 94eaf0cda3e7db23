(function_declaration (function_body) @body) @function
(function_declaration) @function
(secondary_constructor "constructor" @name) @function
(class_declaration [(class_body) (enum_class_body)] @body) @class
(object_declaration (class_body) @body) @class
[(class_declaration) (object_declaration)] @class
(companion_object "companion" @name (class_body) @body) @class
(type_alias (identifier) @name) @type
(property_declaration (variable_declaration . (identifier) @name)) @variable
[(package_header) (import)] @import
(annotation) @attribute
