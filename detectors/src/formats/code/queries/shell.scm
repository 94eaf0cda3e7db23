(function_definition) @function
(variable_assignment) @variable
(declaration_command) @wrapper
((command name: (_) @_command) @import (#any-of? @_command "source" "."))
