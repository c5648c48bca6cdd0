"""The synthetic job that the benchmarks merge, export and draw."""

from harness import BUILD
from rounds import seconds, sized

RANKS_PER_NODE = sized(64, 2)


def make_job(name, nodes):
    seconds(BUILD / "tests/bench/synthetic_job", name, nodes, RANKS_PER_NODE, 4, 100, 26, 50)
