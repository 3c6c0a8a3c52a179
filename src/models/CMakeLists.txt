coatcheck_layer(models USES base url)
