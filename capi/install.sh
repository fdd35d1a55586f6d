#!/bin/sh
# usage: capi/install.sh [PREFIX] [CARGO OPTION...]
# Builds and installs the libraries, the headers, a pkg-config file and a CMake package. PREFIX defaults to /usr/local.
# Packagers may set DESTDIR.
set -eu
prefix=/usr/local
case ${1:--} in
-h | --help) exec sed -n '2,4s/^# //p' "$0" ;;
-*) ;;
/*) prefix=$1 && shift ;;
*) prefix=$PWD/$1 && shift ;;
esac
destination=${DESTDIR:-}$prefix
mkdir -p "$destination/include" "$destination/lib/pkgconfig" "$destination/lib/cmake/segue"
destination=$(cd "$destination" && pwd)
cd "$(dirname "$0")/.."

version=$(sed -n 's/^#define SEGUE_VERSION "\(.*\)"/\1/p' include/segue.h)
abi=0 # Increments only if a compiled caller would break.
case $(uname) in
Darwin) shared=libsegue.dylib soname=libsegue.$abi.dylib name_flag=-Wl,-install_name,@rpath/$soname ;;
*) shared=libsegue.so soname=libsegue.so.$abi name_flag=-Wl,-soname,$soname ;;
esac

temporary=$(mktemp -d)
trap 'rm -rf "$temporary"' EXIT
build_directory=${CARGO_TARGET_DIR:-target}/dist
cargo rustc -p segue-capi --profile dist --color never "$@" -- \
    -C "link-arg=$name_flag" --print native-static-libs 2>"$temporary/log" || { cat "$temporary/log" >&2 && exit 1; }
system_libs=$(sed -n 's/^note: native-static-libs: //p' "$temporary/log")

# Hide the Rust runtime inside the archive, so that it cannot collide with another Rust library's.
if [ "$(uname)" = Darwin ]; then
    ld -r -all_load -exported_symbol '_segue_*' "$build_directory/libsegue.a" -o "$temporary/segue.o"
else
    roots=$(sed -n 's/^[a-z].*[ *]\(segue_[a-z0-9_]*\)(.*/-u \1/p' include/segue.h | grep -v segue_host_)
    # shellcheck disable=SC2086
    ld -r --force-group-allocation $roots "$build_directory/libsegue.a" -o "$temporary/segue.o"
    objcopy --strip-debug -R .llvmbc -R .llvmcmd -w --keep-global-symbol='segue_*' "$temporary/segue.o"
fi
ar rcs "$temporary/libsegue.a" "$temporary/segue.o"

install -m 644 include/segue.h include/segue.hpp "$destination/include"
install -m 644 "$temporary/libsegue.a" "$destination/lib"
install -m 755 "$build_directory/$shared" "$destination/lib/$soname"
ln -sf "$soname" "$destination/lib/$shared"
install_template() {
    sed "s|@VERSION@|$version|; s|@SONAME@|$soname|; s|@SYSTEM_LIBS@|$system_libs|" "capi/package/$1.in" >"$destination/lib/$2/$1"
}
install_template segue.pc pkgconfig
install_template segue-config.cmake cmake/segue
install_template segue-config-version.cmake cmake/segue
echo "Installed Segue $version in $destination"
