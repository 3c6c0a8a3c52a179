coatcheck_layer(schema USES base display kernel)
