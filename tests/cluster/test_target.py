"""inst run --target, against an sshd on the head node's loopback."""

import subprocess
from pathlib import Path

import pytest
from cluster.machines import launches, need, pages_program, wait_for
from harness import FAULTS, Report, finish, run
from manual.pages import commands
from manual.stage import set_stage

SERVER = """
ListenAddress 127.0.0.1
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
PermitUserRC no
SetEnv HOME={folder}/home OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_rmaps_base_oversubscribe=1
"""
CLIENT = """
Host closed
Port 1
Host *
HostName 127.0.0.1
HostKeyAlias far
IdentityFile {folder}/user
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile {folder}/known_hosts
BatchMode yes
"""
TWICE = f'M = metric("Twice")\nM.formula = 2 * event("{FAULTS}")\n'


@pytest.fixture(scope="module", autouse=True)
def sshd(cluster):
    need("sshd", "openssh-server")
    folder = cluster.folder
    (folder / "home").mkdir()
    # Login scripts that print must not spoil the result file.
    (folder / "home/.bashrc").write_text('[ ! -f "$HOME/greeting" ] || cat "$HOME/greeting"\n')
    for key in "host", "user":
        run("ssh-keygen", "-t", "ed25519", "-N", "", "-f", folder / key)
    (folder / "known_hosts").write_text(f"far {(folder / 'host.pub').read_text()}")
    (folder / "sshd_config").write_text(SERVER.format(folder=folder))
    (folder / "ssh_config").write_text(CLIENT.format(folder=folder))
    ssh = ["ssh", "-F", str(folder / "ssh_config")]
    cluster.environment["INST_SSH"] = " ".join(ssh)
    cluster.serve("/usr/sbin/sshd", "-D", "-e", "-f", folder / "sshd_config")
    wait_for(lambda: cluster.run(*ssh, "far", "true", status=None).returncode == 0, cluster.log)


def on_target(*command, what=("-e", FAULTS), host="far"):
    return ["inst", "run", *what, "-o", "run", "--target", host, "--", *command]


def left_on_target(cluster):
    return list((cluster.folder / "home").glob(".inst-*"))


def test_the_result_comes_back(cluster):
    cluster.run(*on_target("mpirun", "-np", 2, pages_program(), 1000))
    assert Report("run").value(FAULTS, "touch") == pytest.approx(2000, abs=10)
    assert not left_on_target(cluster)


def test_arguments_arrive_unchanged(cluster):
    words = ["two  words", "", "it's", '"$HOME"', "*", "a\nb", "\\", "`id`;|&", "-o", "~", "é!#"]
    done = cluster.run(*on_target("printf", "<%s>", *words))
    assert done.stdout == "".join(f"<{word}>" for word in words)


def test_input_output_and_exit_status_pass_through(cluster):
    command = on_target("sh", "-c", f"cat; echo oops >&2; {pages_program()} 10; exit 7")
    process = cluster.start(*command, stdin=subprocess.PIPE)
    process.stdin.write("hello\n")
    done = finish(process, status=7)
    assert (done.stdout, done.stderr) == ("hello\n", "oops\n")
    assert len(launches("run")) == 1


def test_a_killed_program_still_gives_its_result(cluster):
    cluster.run(*on_target("perl", "-e", "kill TERM => $$"), status=128 + 15)
    assert launches("run")[0]["partial"]


def test_definitions_travel(cluster):
    Path("mine.inst").write_text(TWICE)
    cluster.run(*on_target(pages_program(), 1000, what=["--defs", "mine.inst", "-m", "twice"]))
    assert Report("run").value("Twice", "touch") == pytest.approx(2000, abs=10)


def test_variables_stand_for_options(cluster):
    Path("mine.inst").write_text(TWICE)
    settings = {"INST_DEFS": "mine.inst", "INST_METRICS": "twice"}
    cluster.run(*on_target(pages_program(), 1000, what=[]), env=settings)
    assert Report("run").value("Twice", "touch") == pytest.approx(2000, abs=10)


def test_several_launches_come_back(cluster):
    cluster.run(*on_target("sh", "-c", f"{pages_program()} 10; {pages_program()} 20"))
    assert len(launches("run")) == 2


def test_a_login_script_that_prints(cluster):
    greeting = cluster.folder / "home/greeting"
    greeting.write_text("Welcome\n")
    try:
        cluster.run(*on_target("true"))
    finally:
        greeting.unlink()
    assert len(launches("run")) == 1


def test_a_missing_program_leaves_nothing_behind(cluster):
    done = cluster.run(*on_target("./absent"), status=127)
    assert "cannot run ./absent" in done.stderr and "results stay" not in done.stderr
    assert not left_on_target(cluster) and not Path("run").exists()


def test_a_host_that_refuses(cluster):
    done = cluster.run(*on_target("true", host="closed"), status=1)
    assert "cannot start inst on closed" in done.stderr
    assert not Path("run").exists()


def test_the_command_suggested_for_ssh_works(cluster):
    wrong = ["inst", "run", "-e", FAULTS, "-o", "run", "--", "ssh", "far", pages_program(), 1000]
    suggested = cluster.run(*wrong, status=2).stderr.split("Run: ")[1]
    cluster.run("sh", "-c", suggested)
    assert Report("run").value(FAULTS, "touch") == pytest.approx(1000, abs=5)


@pytest.mark.parametrize("command", commands("ssh"), ids=lambda command: command.text)
def test_the_manuals_commands(cluster, command):
    set_stage()
    cluster.run("sh", "-ec", command.script)
    (result,) = Path().glob("inst-*")
    (launch,) = launches(result)
    assert launch["command"].startswith("./app") and not launch["partial"]
