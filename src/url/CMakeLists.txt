coatcheck_layer(url USES base EXTERNAL ada)
