coatcheck_layer(conversation USES base url kernel)
