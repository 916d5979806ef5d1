# shellcheck shell=bash
# Sourced after setup.sh: the toolchain that scripts/install-toolchain provides.

TOOLCHAIN=$ROOT/.toolchain
# shellcheck disable=SC2034 # the scripts use it
GLIBC_FLOOR=2.28

# Not conda's activation, whose compiler flags would change the host's benchmarks.
use_toolchain() {
    export PATH=$TOOLCHAIN/bin:$PATH
    export CC=$TOOLCHAIN/bin/x86_64-conda-linux-gnu-gcc
    export NVCC_PREPEND_FLAGS="-ccbin $TOOLCHAIN/bin/x86_64-conda-linux-gnu-g++"
    export CFLAGS="-isystem $TOOLCHAIN/include"
    export LDFLAGS="-Wl,-rpath,$TOOLCHAIN/lib"
    export CMAKE_PREFIX_PATH=$TOOLCHAIN PKG_CONFIG_LIBDIR=$TOOLCHAIN/lib/pkgconfig
}
