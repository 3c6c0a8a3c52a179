# Build build/bin/coatcheck and the library, or the named targets
build "$@"
