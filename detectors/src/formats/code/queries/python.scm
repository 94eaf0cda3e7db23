(function_definition body: (block . (expression_statement (string) @doc))) @function
(function_definition) @function
(class_definition body: (block . (expression_statement (string) @doc))) @class
(class_definition) @class
(type_alias_statement left: (_) @name) @type
(expression_statement (assignment left: (identifier) @name)) @variable
[(import_statement) (import_from_statement) (future_import_statement)] @import
(decorator) @attribute
