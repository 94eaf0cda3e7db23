(class_declaration) @class
(protocol_declaration) @interface
[(function_declaration) (protocol_function_declaration) (init_declaration)] @function
(deinit_declaration "deinit" @name) @function
(subscript_declaration "subscript" @name) @function
[(typealias_declaration) (associatedtype_declaration)] @type
[(property_declaration) (protocol_property_declaration)] @variable
(enum_entry) @constant
(import_declaration) @import
(attribute) @attribute
