#!/bin/sh
# Usage: run.sh FOLDER COMMAND...
# Builds inst in FOLDER with the glibc and GCC of RHEL 8, from conda-forge, and runs the command
# with that build as INST_BUILD. In its PATH, whatever gcc, g++, mpicc and instcc link runs on that
# glibc's own loader and libraries; mpirun is MPICH's. A later run rebuilds only what has changed.
set -eu
source=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
packages=$folder/packages
target=x86_64-conda-linux-gnu
glibc=$packages/$target/sysroot/lib64

# Usage: write_command NAME, with the script's body as input.
write_command() {
    { echo '#!/bin/sh' && cat; } >"$folder/bin/$1"
    chmod +x "$folder/bin/$1"
}

# Only programs name the old glibc: a library may be preloaded into one of this machine's. Unlike
# a RUNPATH, their RPATH also serves their libraries.
write_compiler() {
    write_command "$1" <<END
case " \$* " in
*" -shared "*) ;;
*) set -- "-Wl,--dynamic-linker=$glibc/ld-linux-x86-64.so.2,-rpath,$glibc" "\$@" ;;
esac
exec "$packages/bin/$target-$1" "-Wl,--disable-new-dtags,-rpath,$packages/lib" "\$@" \$MORE_LIBRARIES
END
}

write_commands() {
    mkdir -p "$folder/bin"
    write_compiler gcc
    write_compiler g++
    write_command mpicc <<END
MPICH_CC=gcc exec "$packages/bin/mpicc" "\$@"
END
    write_command mpicxx <<END
MPICH_CXX=g++ exec "$packages/bin/mpicxx" "\$@"
END
    write_command mpirun <<END
export UCX_TLS=self,sm UCX_LOG_LEVEL=error FI_PROVIDER=shm
exec "$packages/bin/mpiexec.hydra" -launcher fork -hosts 127.0.0.1 -iface lo "\$@"
END
}

configure() {
    "$source/configure" -q CC=gcc FC=no CFLAGS="-O1 -g -Werror=implicit-function-declaration" \
        CPPFLAGS="-I$packages/include" LDFLAGS="-L$packages/lib -Wl,-z,defs" \
        PKG_CONFIG_LIBDIR=/nonexistent --with-papi="$packages" \
        HDF5_CFLAGS=" " HDF5_LIBS=-lhdf5 LIBDW_CFLAGS=" " LIBDW_LIBS="-ldw -lelf" \
        JANSSON_CFLAGS=" " JANSSON_LIBS=-ljansson
}

[ -x "$packages/bin/mpicc" ] ||
    micromamba create -q -y -p "$packages" -c conda-forge sysroot_linux-64=2.28 \
        gcc_impl_linux-64=8 gxx_impl_linux-64=8 papi 'hdf5=1.14.*=nompi*' elfutils jansson mpich=4
write_commands
unset MORE_LIBRARIES
PATH=$folder/build/bin:$folder/bin:$PATH
mkdir -p "$folder/build"
[ -f "$folder/build/Makefile" ] || (cd "$folder/build" && configure)
MAKEFLAGS='' make -s -C "$folder/build" -j"$(nproc)" V=0 >/dev/null
# Test programs may take for granted what later versions of libc hold; inst itself may not.
export MORE_LIBRARIES="-Wl,--push-state,--as-needed -ldl -lpthread -lrt -lutil -Wl,--pop-state"
INST_BUILD=$folder/build exec "$@"
