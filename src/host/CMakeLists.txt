find_package(Threads REQUIRED)
coatcheck_layer(host USES base url kernel guard conversation EXTERNAL Threads::Threads ${CMAKE_DL_LIBS})
