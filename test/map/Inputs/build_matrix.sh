#!/bin/sh
# Builds one program, here, in each way that moves code about: build_matrix.sh COMPILER ARGUMENT...
set -eu
set -- "$@" -g -fuse-ld=lld
"$@" -O2 -o O2
"$@" -O3 -o O3
"$@" -O2 -flto -o lto
"$@" -O2 -ffunction-sections -Wl,--icf=all,--gc-sections -o icf
"$@" -O2 -fbasic-block-sections=all -o blocks
"$@" -O0 -fprofile-instr-generate=run.profraw -o training
./training > training.out
llvm-profdata merge run.profraw -o run.profdata
"$@" -O2 -fprofile-instr-use=run.profdata -fsplit-machine-functions -o split
