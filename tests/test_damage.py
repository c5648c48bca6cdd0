"""A flipped bit is harmless or named, and a killed command leaves no growing litter."""

import os
import random
import re
import signal
import time
from pathlib import Path

import h5py
import pytest
from harness import (
    BUILD,
    FAULTS,
    TESTS,
    Report,
    compiled,
    finish,
    inst,
    measure,
    prose,
    run,
    scenes,
    start,
    summary_of,
)

CHECKSUM_BYTES = 16
BLOCK_BYTES, HEADER_BYTES = 4096, 64
# Two ranks, each with a block for its first snapshot and then one for its last.
JOURNAL = (TESTS / "data/format-1.journal").read_bytes()


def three_nodes():
    """Makes the folder job, with two ranks to a node, and gives the middle node's file."""
    run(BUILD / "tests/bench/synthetic_job", "job", 3, 2, 2, 6)
    return Path("job/node1.h5")


def flipped(content, offset, bit=0):
    return content[:offset] + bytes([content[offset] ^ 1 << bit]) + content[offset + 1 :]


def flips(content, offsets, seed=1):
    bits = random.Random(seed)
    return [flipped(content, offset, bits.randrange(8)) for offset in offsets]


def write_each(contents, suffix):
    Path("copies").mkdir()
    paths = [Path(f"copies/{number}{suffix}") for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    return paths


def by_thread(*paths, status=0):
    return inst("report", *paths, "--by", "thread", "--format", "csv", status=status)


def merged_file():
    three_nodes()
    inst("merge", "job")
    return Path("job.h5")


def imported_file():
    Path("counts.txt").write_text("cycles 1000\ninstructions 2000\n")
    inst("import", "counts.txt", "-o", "counts.h5")
    return Path("counts.h5")


@pytest.mark.parametrize("make", [three_nodes, merged_file, imported_file])
def test_every_flip_in_a_result_is_named(make):
    whole = make()
    content = whole.read_bytes()
    marker = len(content) - CHECKSUM_BYTES
    offsets = [*range(48), *random.Random(2).sample(range(marker), 200)]
    offsets += range(marker + 8, len(content))
    copies = write_each(flips(content, offsets), ".h5")
    result = by_thread(whole, "copies")
    assert [path for path in copies if f"{path} is damaged" not in result.stderr] == []
    assert result.stdout.count("\n") == by_thread(whole).stdout.count("\n")


def test_a_flip_in_the_marker_leaves_checking_on():
    whole = three_nodes()
    unmarked = flipped(whole.read_bytes(), whole.stat().st_size - CHECKSUM_BYTES)
    harmless, renamed = write_each([unmarked, flipped(unmarked, unmarked.rindex(b"node1"))], ".h5")
    assert by_thread(harmless).stdout == by_thread(whole).stdout
    assert "checksum" in by_thread(renamed, status=1).stderr


def spoil_a_name(path):
    content = path.read_bytes()
    path.write_bytes(flipped(content, content.rindex(b"node1")))


def crash_hdf5(path):
    """Cuts off the checksum, and gives a string a size of a terabyte."""
    content = path.read_bytes()[:-CHECKSUM_BYTES]
    path.write_bytes(flipped(content, content.index(b"node1\0") - 3))


@pytest.mark.parametrize("spoil", [spoil_a_name, crash_hdf5])
def test_every_command_names_the_file_and_reads_the_others(spoil):
    damaged = three_nodes()
    spoil(damaged)
    views = [["--by", level] for level in ("region", "node", "rank", "thread")]
    views += [["--format", form] for form in ("csv", "json", "html")]
    commands = [["inst", "report", "job", *view] for view in views] + [
        ["inst", "diff", "job", "job"],
        ["inst", "merge", "job"],
        ["mpirun", "-np", 2, "inst", "merge", "job", "-o", "shared.h5"],
    ]
    for command in commands:
        message = run(*command).stderr
        assert str(damaged) in message and "damaged" in message, command
    assert str(damaged) in inst("report", "job", "--by", "line", status=1).stderr
    for merged in ("job.h5", "shared.h5"):
        rows = Report(merged, "--by", "rank").select("time", kind="program")
        assert [row["rank"] for row in rows] == ["0", "1", "4", "5"]
        assert str(damaged) in inst("report", merged).stdout


def test_an_endless_loop_in_hdf5_is_ended():
    damaged = three_nodes()
    content = damaged.read_bytes()[:-CHECKSUM_BYTES]
    # A free space of size 0 in a heap of strings, which HDF5 steps over for ever.
    first_string = content.index(b"GCOL") + 16
    damaged.write_bytes(content[:first_string] + bytes(16) + content[first_string + 16 :])
    assert str(damaged) in inst("merge", "job").stderr
    assert summary_of("job.h5")["ranks"] == 4


def test_flips_in_a_file_of_the_first_release_cost_no_other():
    content = (TESTS / "data/format-1.h5").read_bytes()
    heap = content.index(b"GCOL")
    # Set bits only: a size that shrinks can make HDF5 loop, which takes seconds to tell.
    sizes = [heap + 24 + byte for byte in range(2, 8)]
    others = [at for at in random.Random(3).sample(range(len(content)), 60) if at - heap > 4096]
    write_each(flips(content, sizes + others), ".h5")
    three_nodes()
    assert "damaged" in inst("merge", "copies", "job", "-o", "all.h5").stderr
    launch = summary_of("job")["launch"]
    assert summary_of("all.h5", "--launch", launch)["ranks"] == 6


@pytest.mark.parametrize("offset", [28, 35], ids=["filters", "position"])
def test_a_flip_in_a_chunk_index_is_named_without_a_checksum(offset):
    content = three_nodes().read_bytes()[:-CHECKSUM_BYTES]
    indexes = [match.start() for match in re.finditer(b"TREE", content)]
    assert len(indexes) == 11
    for path in write_each([flipped(content, at + offset) for at in indexes], ".h5"):
        assert f"{path} is damaged" in by_thread(path, status=1).stderr


def test_a_part_that_contradicts_the_stored_summary_is_named():
    merged = merged_file()
    with h5py.File(merged, "r+") as file:
        file["parts/1"].attrs["processor"] = "another"
    assert "job.h5 is damaged" in by_thread(merged).stderr


def annotate(path):
    with h5py.File(path, "r+") as file:
        file.attrs["comment"] = "before the fix"


def open_for_writing(path):
    h5py.File(path, "r+").close()


def repack(path):
    # It hangs with a sanitizer preloaded.
    run("env", "-u", "LD_PRELOAD", "h5repack", path, "repacked.h5")
    os.replace("repacked.h5", path)


@pytest.mark.parametrize("rewrite", [annotate, open_for_writing, repack])
def test_a_file_that_another_program_rewrote_is_read_whole(rewrite):
    measure(scenes(), "pages", 1000, what=("-e", FAULTS, "--sample", FAULTS))
    inst("merge", "run")
    views = [["--by", level, "--format", "csv"] for level in ("region", "thread", "line")]
    before = [inst("report", "run.h5", *view).stdout for view in views]
    rewrite(Path("run.h5"))
    inst("merge", "run.h5", "-o", "again.h5")
    for path in ("run.h5", "again.h5"):
        after = [inst("report", path, *view) for view in views]
        assert [(result.stdout, result.stderr) for result in after] == [(b, "") for b in before]


def test_a_damaged_merge_is_named_and_not_replaced():
    merged = merged_file()
    spoil_a_name(merged)
    assert "job.h5 is damaged" in inst("merge", "job", status=1).stderr


def test_flips_in_a_journals_headers_padding_and_old_snapshots_are_harmless():
    offsets = [BLOCK_BYTES + at for at in range(0, HEADER_BYTES, 4)]
    offsets += [0, 3 * BLOCK_BYTES, 200, 2 * BLOCK_BYTES + 200, 2 * BLOCK_BYTES - 1]
    # This one lowers the last snapshot's sequence below the first's.
    contents = [*flips(JOURNAL, offsets), flipped(JOURNAL, BLOCK_BYTES + 40, 1)]
    expected = by_thread(TESTS / "data/format-1.journal").stdout
    for path in write_each(contents, ".journal"):
        result = by_thread(path)
        assert (result.stdout, result.stderr) == (expected, ""), path


@pytest.mark.parametrize(
    "content, loss",
    [
        (flipped(JOURNAL, 3 * BLOCK_BYTES + 200), "the newest snapshot of rank 1 is damaged"),
        (flipped(JOURNAL[: 3 * BLOCK_BYTES], 2 * BLOCK_BYTES + 200), "the only snapshot of rank 1"),
        (JOURNAL[: 3 * BLOCK_BYTES] + bytes(BLOCK_BYTES), "a stretch of it is damaged"),
    ],
    ids=["snapshot", "process", "block"],
)
def test_a_journals_loss_survives_sealing_and_merging(content, loss):
    (journal,) = write_each([content], ".journal")
    problem = f"{journal}: {loss}"
    assert problem in prose(inst("report", "copies").stdout)
    assert problem in inst("merge", "copies", "-o", "unsealed.h5").stderr
    assert problem in inst("seal", journal).stderr
    assert not journal.exists()
    inst("merge", "copies", "-o", "sealed.h5")
    for path in ("unsealed.h5", "copies", "sealed.h5"):
        assert problem in by_thread(path).stderr
        assert Report(path, "--by", "rank").value(FAULTS, "work", rank=0) == 1000


@pytest.mark.parametrize("followed", [False, True])
def test_an_append_that_a_kill_cut_short_is_not_damage(followed):
    first, second = JOURNAL[: 2 * BLOCK_BYTES], JOURNAL[2 * BLOCK_BYTES :]
    cut = second[: BLOCK_BYTES + 300]
    (journal,) = write_each([cut + first if followed else first + cut], ".journal")
    assert by_thread(journal).stderr == ""
    assert "rank 1: still running, or killed" in prose(inst("report", journal).stdout)


def test_lost_definitions_are_named_unless_a_copy_is_whole():
    Path("own.inst").write_text('M = metric("Twice")\nM.formula = 2 * query("page-faults")\n')
    settings = {"INST_DEFS": "own.inst", "INST_EVENTS": FAULTS, "INST_OUTPUT": "run"}
    process = start(scenes(), "ends", "wait", env=settings)
    assert process.stdout.readline() == "ready\n"
    process.terminate()
    finish(process, None)
    (journal,) = Path("run").iterdir()
    content = journal.read_bytes()
    spoilt = flipped(content, content.index(b"Twice"))
    lost, repeated = write_each([spoilt, content[:BLOCK_BYTES] + spoilt], ".journal")
    assert f"{lost}: the user's definitions are damaged" in by_thread(lost).stderr
    assert by_thread(repeated).stderr == ""
    assert Report(repeated, "-m", "Twice").select("Twice")


def halting(number):
    rig = compiled("rigs/halt_before_naming.c", "-shared", "-fPIC", compiler="gcc")
    return {"LD_PRELOAD": rig, "HALT_SIGNAL": int(number)}


def temporaries():
    return list(Path().glob("*.tmp"))


@pytest.mark.parametrize(
    "words",
    [
        lambda number: ["merge", "job", "-o", f"{number}.h5"],
        lambda number: ["report", "job", "-o", f"{number}.html"],
        lambda number: ["seal", *Path().glob("*.journal")],
    ],
    ids=["merge", "report", "seal"],
)
def test_killed_commands_leave_one_temporary_until_the_next(words):
    three_nodes()
    Path("node.journal").write_bytes(JOURNAL)
    for number in range(3):
        inst(*words(number), env=halting(signal.SIGKILL), status=-signal.SIGKILL)
        assert len(temporaries()) == 1
    inst(*words(3))
    assert temporaries() == []


def test_a_merge_leaves_the_temporary_of_a_running_one():
    three_nodes()
    halted = start("inst", "merge", "job", env=halting(signal.SIGSTOP))
    try:
        os.waitid(os.P_PID, halted.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        (temporary,) = temporaries()
        os.utime(temporary, (0, 0))
        inst("merge", "job")
        assert temporaries() == [temporary]
    finally:
        halted.send_signal(signal.SIGCONT)
    finish(halted)
    assert temporaries() == [] and summary_of("job.h5")["ranks"] == 6


def test_another_machines_temporary_is_removed_only_when_old():
    three_nodes()
    old, recent = (Path(f".inst-{1:016x}-999999999-{number:08x}.tmp") for number in (1, 2))
    users = Path(".inst-notes.tmp")
    for path in (old, recent, users):
        path.touch()
    for path in (old, users):
        os.utime(path, (0, time.time() - 2 * 3600))
    inst("merge", "job")
    assert set(temporaries()) == {recent, users}
