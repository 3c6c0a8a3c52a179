coatcheck_layer(prompts USES base url display kernel schema)
