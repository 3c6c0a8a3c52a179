tree_sitter_grammar(javascript)
coatcheck_layer(plan USES base EXTERNAL tree_sitter_javascript)
