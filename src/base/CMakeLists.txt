coatcheck_layer(base EXTERNAL native_headers sodium)
