; TypeScript uses these patterns too, after its own.
(import_statement) @import
(export_statement source: (_)) @import
(variable_declarator value: (call_expression function: (identifier) @_callee (#eq? @_callee "require"))) @import

[(function_declaration) (generator_function_declaration) (method_definition)] @function
(class_declaration) @class
(variable_declarator value: (class body: (_) @body)) @class
(variable_declarator value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @function
(variable_declarator) @variable
(assignment_expression left: (_) @name right: (class body: (_) @body)) @class
(assignment_expression
  left: (_) @name
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @function
(pair key: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @function

; describe("…", () => {}), app.get("/path", () => {})
(call_expression
  arguments: (arguments
    . (string (string_fragment) @name)
    [(arrow_function body: (statement_block) @body) (function_expression body: (_) @body)] .)) @block

(decorator) @attribute
[(export_statement) (lexical_declaration) (variable_declaration) (class_body)] @wrapper
