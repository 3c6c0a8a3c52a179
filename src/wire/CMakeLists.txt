coatcheck_layer(wire USES base kernel)
