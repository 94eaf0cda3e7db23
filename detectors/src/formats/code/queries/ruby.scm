[(method) (singleton_method)] @function
(class) @class
(module) @module
(assignment left: (constant) @name) @constant
((call method: (identifier) @_method) @import (#any-of? @_method "require" "require_relative"))

; describe "…" do, task :name do
(call
  arguments: (argument_list . [(string (string_content) @name) (simple_symbol) @name (constant) @name])
  block: (do_block) @body) @block
