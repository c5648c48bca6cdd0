#!/bin/sh
# Usage: run.sh FOLDER COMMAND...
# Installs conda-forge's Open MPI 5 and MPICH in FOLDER, and runs the command with tests set to use
# those.
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
[ -x "$folder/open-mpi/bin/mpicc" ] ||
    micromamba create -q -y -p "$folder/open-mpi" -c conda-forge openmpi=5
[ -x "$folder/mpich/bin/mpicc" ] ||
    micromamba create -q -y -p "$folder/mpich" -c conda-forge mpich=5 gfortran_impl_linux-64
# Open MPI 5's launcher listens on every interface, so it gets a network of its own.
INST_TEST_MPIS=$folder exec unshare --net --map-root-user sh -c 'ip link set lo up && exec "$@"' sh "$@"
