coatcheck_layer(base EXTERNAL native_headers sodium)
# Programs link only the files that they need of it.
set_target_properties(coatcheck_base PROPERTIES UNITY_BUILD OFF)
