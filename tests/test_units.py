from harness import BUILD, run


def test_cunit_suites():
    assert "0 failed" in run(BUILD / "tests/unit/unit", timeout=900).stdout
