# Build, then install the programs and the C++ library: install PREFIX
prefix=${1:?where to install, such as ~/.local}
build
cd "$OLDPWD" # A relative PREFIX starts where the user is.
"$deps/native/bin/cmake" --install "$root/build" --prefix "$(realpath -m "$prefix")" >/dev/null
echo "Installed in $prefix"
