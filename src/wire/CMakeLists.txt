coatcheck_layer(wire USES base url kernel)
