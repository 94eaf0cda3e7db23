[(class_declaration) (record_declaration) (enum_declaration)] @class
[(interface_declaration) (annotation_type_declaration)] @interface
[
  (method_declaration) (constructor_declaration) (compact_constructor_declaration)
  (annotation_type_element_declaration)
] @function
[(field_declaration) (constant_declaration)] @field
(enum_constant) @constant
[(package_declaration) (import_declaration)] @import
[(annotation) (marker_annotation)] @attribute
(enum_body_declarations) @wrapper
