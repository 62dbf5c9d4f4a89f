# Sets `musl` to the flags for Debian's musl-dev, and `musl_cxx` to those that C++ needs too.
# It compiles an object into the current folder.
inputs=$(dirname "${BASH_SOURCE[0]}")
headers=/usr/include/x86_64-linux-musl
musl="--target=x86_64-linux-musl -nostdlibinc -idirafter $headers -B/usr/lib/x86_64-linux-musl -L/usr/lib/x86_64-linux-musl"
$WEFT_CLANG $musl -w -fPIC -c "$inputs/glibc-names.c"
musl_cxx="$PWD/glibc-names.o -static-libstdc++ -static-libgcc -include $inputs/../../../runtime/platform/libc/BorrowedHeaders.h"
for folder in $($WEFT_CLANG -xc++ -E -v /dev/null 2>&1 | grep '^ /[^ ]*/c++/[^ ]*$'); do
  musl_cxx+=" -isystem $folder"
done
