import pytest
from cluster.machines import Cluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    machines = Cluster(tmp_path_factory.mktemp("cluster"))
    yield machines
    machines.close()
