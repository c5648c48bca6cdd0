"""Each program here runs as a build with no part of inst in it, and then as one that is measured."""

import resource
import time

from harness import compiled, plain, unharmed

FLAGS = ("-fopenmp", "-pthread", "-ldl", "-lm", "-w")


def built(name, *flags):
    return compiled(f"harm/{name}.c", *FLAGS, *flags, compiler="instcc", env={"INST_CC": "gcc"})


def baseline(name, *flags):
    return plain(f"harm/{name}.c", *FLAGS, *flags)


def play(name, *words, flags=(), **options):
    """Returns the output, which must be the same with and without inst."""
    options.setdefault("timeout", 60)
    return unharmed(built(name, *flags), *words, baseline=baseline(name, *flags), **options)


def limited(**limits):
    """A preexec_fn that sets limits, such as NOFILE=(64, 64)."""

    def apply():
        for name, values in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), values)

    return apply


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never came")
