coatcheck_layer(guard USES base url kernel)
