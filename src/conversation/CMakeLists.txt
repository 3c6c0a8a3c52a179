coatcheck_layer(conversation USES base url display kernel schema prompts monitor)
