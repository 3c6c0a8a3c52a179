coatcheck_layer(monitor USES base url kernel wire schema prompts)
