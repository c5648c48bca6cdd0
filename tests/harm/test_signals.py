"""Signal handlers, cancellation, jumps and exceptions."""

import signal

import pytest
from harness import FAULTS, SANITIZER, Report, compiled, has, measure, standin, summary_of
from pytest import approx
from trials import built, play

EXACT = ("-e", FAULTS, "--exact")
own_stacks = pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer needs more stack")


def faults_at(path):
    return Report("run").value(FAULTS, path=path)


def total_calls(region):
    return sum(float(row["value"]) for row in Report("run").select("calls", region))


def test_every_region_in_a_handler_is_counted():
    play("signals", "handles", what=EXACT)
    assert total_calls("checkpoint") == 300


@pytest.mark.parametrize("out_of", ["steps", "execs", "execs interrupted"])
def test_recording_goes_on_after_a_handler_jumps(out_of):
    play("signals", "jumps", *out_of.split(), what=EXACT)
    assert faults_at("signals/after") == approx(10000, rel=0.01)
    assert not summary_of("run")["partial"]
    assert not any("region" in note for note in summary_of("run")["notes"])


def test_a_jump_out_of_a_lock_in_a_parallel_region():
    play("signals", "jumps_out_of_a_team")
    assert faults_at("signals/after") == approx(10000, rel=0.01)
    assert Report("run").value(FAULTS, "jumps_out_of_a_team@") < 100


def test_a_jump_through_a_copied_buffer():
    play("signals", "jumps_through_a_copy")
    assert faults_at("signals/outer") == approx(1000, rel=0.02)


@pytest.mark.parametrize("analysis", ["overview", "general-exploration"])
def test_floating_point_flags_and_traps(analysis):
    options = {"what": ("-a", analysis), "env": standin("skx", COUNTERS=4)}
    assert measure(built("signals"), "keeps_its_floating_point_state", **options).stdout == "0 0\n"
    assert total_calls("step") == 20000


def test_a_jump_ends_only_what_it_skips():
    play("signals", "jumps_within")
    assert faults_at("signals/outer") == approx(1000, rel=0.02)
    assert faults_at("signals/outer/attempt") < 10
    assert not any("match" in note for note in summary_of("run")["notes"])


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_an_exception_out_of_functions(compiler):
    if not has(compiler):
        pytest.skip(f"{compiler} is missing")
    build = "harm/throws.cpp", "--inst-functions"
    measure(compiled(*build, compiler="instcxx", env={"OMPI_CXX": compiler}))
    paths = {row["path"] for row in Report("run").select("calls")}
    assert {"throws/main/parse()/parsing/check()", "throws/main/recovering"} <= paths
    assert faults_at("throws/main/solve()") == approx(1000, rel=0.01)
    assert not any("region" in note for note in summary_of("run")["notes"])


def test_an_exception_out_of_an_mpi_call():
    assert (
        measure(compiled("harm/throws.cpp", compiler="instcxx"), "mpi", ranks=1).stdout
        == "caught\n"
    )
    assert Report("run").value("calls", path="throws/MPI_Barrier") == 1000
    assert faults_at("throws/MPI_Send") < 500 and not summary_of("run")["partial"]


@pytest.mark.parametrize("what", [EXACT, ("--sample", FAULTS)])
def test_nothing_is_a_cancellation_point(what):
    assert play("signals", "cancels", what=what) == "free\n"
    assert total_calls("step") == 100


@pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer cannot be cancelled just anywhere")
def test_asynchronous_cancellation():
    play("signals", "cancels_anywhere", what=EXACT)
    assert faults_at("signals/after") == approx(1000, rel=0.01)
    # The threads ran one after another, and none may leave a clock running for the next.
    whole = Report("run")
    assert whole.row("time", "step")["quality"] == "exact"
    for row in Report("run", "--by", "thread").select("time"):
        assert 0 < float(row["value"]) <= whole.value("time"), row


@own_stacks
@pytest.mark.parametrize(
    "how, status",
    [("handler", signal.SIGTERM), ("default", -signal.SIGTERM), ("fault", -signal.SIGSEGV)],
)
def test_a_small_signal_stack(how, status):
    play("signals", "has_a_small_stack", how, status=status, flags=("-Wl,-z,now",))
    assert faults_at("signals/work") == approx(1000, rel=0.01)


@own_stacks
def test_a_thread_with_the_smallest_stack():
    play("signals", "has_a_small_thread", flags=("-Wl,-z,now",))
    assert faults_at("signals/work") == approx(1000, rel=0.01)


def test_a_handler_has_the_stack_that_it_would_have_had():
    assert "deep" in play("signals", "has_a_deep_handler")


def test_faults_that_the_program_repairs():
    assert play("signals", "repairs_faults").startswith("1000 ")
    assert total_calls("fault") == 1000


@pytest.mark.skipif(bool(SANITIZER), reason="the sanitizer sets actions of its own")
def test_actions_read_back_as_they_were_set():
    assert "10:2,c0000000,1" in play("signals", "reads_actions_back")


def test_queued_signals_keep_their_order_and_values():
    assert play("signals", "queues", what=EXACT) == "0 out of order\n"
