"""A head node and compute nodes made of namespaces. They share this machine's files, and their
network leads nowhere else."""

import json
import os
import subprocess
import time
from pathlib import Path

import harness
import pytest
from harness import SOURCE, compiled, has, inst

HERE = Path(__file__).resolve().parent
NODES = ["node01", "node02"]
SUBNET = "192.0.2.0/24"
ENVIRONMENT = {
    "PATH": f"{harness.ENVIRONMENT['PATH']}:/usr/sbin:/sbin",
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMPI_MCA_btl_tcp_if_include": SUBNET,
    "OMPI_MCA_oob_tcp_if_include": SUBNET,
    "OMPI_MCA_plm_rsh_agent": HERE / "rsh.sh",
    "OMPI_MCA_plm_rsh_no_tree_spawn": "1",
}


def need(program, package):
    if not has(program):
        pytest.skip(f"needs the package {package}")


def wait_for(condition, explain=str, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.1)


def pages_program():
    return compiled("cluster/pages.c", f"-I{SOURCE / 'libinst/include'}")


def launches(run):
    return json.loads(inst("report", run, "--format", "json").stdout)["launches"]


class Cluster:
    def __init__(self, folder):
        need("ip", "iproute2")
        kinds = ["--net", "--uts", "--mount", "--ipc", "--pid", "--mount-proc", "--kill-child"]
        if os.geteuid() != 0 or harness.run("unshare", *kinds, "true", status=None).returncode:
            pytest.skip("needs root, with the right to make namespaces")
        self.folder = folder
        self.environment = dict(ENVIRONMENT)
        self.daemons = []
        self.holder = harness.start(
            "unshare",
            *kinds,
            "sh",
            HERE / "network.sh",
            *NODES,
            env=ENVIRONMENT,
            stdin=subprocess.PIPE,
        )
        assert self.holder.stdout.readline() == "ready\n", self.holder.stderr.read()

    def close(self):
        harness.finish(self.holder)
        for daemon in self.daemons:
            daemon.wait()

    def start(self, *words, node=None, env=None, **options):
        spaces = f"/proc/{self.holder.pid}/ns"
        enter = ["nsenter", f"--pid={spaces}/pid_for_children", f"--mount={spaces}/mnt"]
        enter += [f"--{kind}={spaces}/{kind}" for kind in ("net", "uts", "ipc")]
        if node:
            enter += ["nsenter", f"--net=/run/netns/{node}", f"--uts=/run/uts/{node}"]
        enter += ["env", f"--chdir={Path.cwd()}"]
        return harness.start(*enter, *words, env={**self.environment, **(env or {})}, **options)

    def run(self, *words, status=0, **options):
        return harness.finish(self.start(*words, **options), status)

    def serve(self, *words, **options):
        """Starts a daemon, which ends with the cluster."""
        with open(self.folder / "daemons.log", "a") as log:
            self.daemons.append(self.start(*words, stdout=log, stderr=log, **options))

    def log(self):
        return (self.folder / "daemons.log").read_text()
