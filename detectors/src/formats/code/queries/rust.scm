[(function_item) (function_signature_item)] @function
(macro_definition) @macro
(impl_item type: (_) @name) @impl
(trait_item) @trait
(mod_item !body) @import
(mod_item) @module
[(struct_item) (union_item)] @struct
(enum_item) @enum
[(type_item) (associated_type)] @type
[(const_item) (static_item)] @constant
[(use_declaration) (extern_crate_declaration)] @import
(attribute_item) @attribute
[(foreign_mod_item) (declaration_list)] @wrapper
