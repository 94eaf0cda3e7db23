; C++ uses these patterns too, after its own.
(function_definition) @function
(declaration declarator: [
  (function_declarator)
  (pointer_declarator declarator: [(function_declarator) (pointer_declarator declarator: (function_declarator))])
]) @function
(type_definition type: [(struct_specifier body: (_) @body) (enum_specifier body: (_) @body)]) @type
(type_definition) @type
(declaration) @variable
[(struct_specifier body: (_)) (union_specifier body: (_))] @struct
(enum_specifier body: (_)) @enum
(preproc_function_def value: (_) @body) @macro
[(preproc_function_def) (preproc_def)] @constant
(preproc_include) @import
[
  (preproc_if) (preproc_ifdef) (preproc_else) (preproc_elif) (preproc_elifdef)
  (linkage_specification) (declaration_list)
] @wrapper
