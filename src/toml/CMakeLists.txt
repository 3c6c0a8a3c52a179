coatcheck_layer(toml USES base url)
