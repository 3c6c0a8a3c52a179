coatcheck_layer(kernel USES base url display)
