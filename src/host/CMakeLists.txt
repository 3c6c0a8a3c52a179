find_package(Threads REQUIRED)
coatcheck_layer(host USES base EXTERNAL Threads::Threads ${CMAKE_DL_LIBS})
