"""The program whose threads, time and memory are known."""

from harness import Report, compiled, measure, plain

FLAGS = ("programs/accounts.c", "-fopenmp", "-pthread")
PARTS = [f"split_{part}" for part in "computing kernel mpi openmp io queued asleep".split()]


def program():
    return compiled(*FLAGS, compiler="instcc", env={"INST_CC": "gcc"})


def plain_program():
    return plain(*FLAGS)


def played(scene, **options):
    measure(program(), scene, **options)
    return Report("run")
