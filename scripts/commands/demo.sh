# Build, then run the poisoned-notes story ("demo clean" for the honest one)
build
exec build/bin/coatcheck demo "$@"
