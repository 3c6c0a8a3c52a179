coatcheck_layer(display USES base url)
