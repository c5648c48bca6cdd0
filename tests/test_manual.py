"""What can be checked of the manual by reading it. make check-manual runs its commands."""

import re

import pytest
from analysis_table import listed
from harness import SOURCE
from manual.pages import FENCE, PAGES, commands, commands_in


def without_blocks(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", without_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    text = re.sub(r"`[^`]*`", "", without_blocks(page))
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#(.*?))?\)", text):
        yield (page.parent / target).resolve() if target else page, anchor


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in links(page):
            assert target.exists(), f"{page.name} links to {target}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {target.name}#{anchor}"


def test_every_page_is_in_the_readme_and_is_installed():
    readme, *pages = PAGES
    assert set(pages) <= {target for target, _ in links(readme)}
    installed = re.findall(r"[\w-]+\.md", (SOURCE / "Makefile.am").read_text())
    assert sorted(installed) == sorted(page.name for page in PAGES)


def test_the_code_names_only_pages_that_exist():
    folders = "libinst", "wrappers", "tools"
    sources = [file for folder in folders for file in (SOURCE / folder).rglob("*.[ch]")]
    named = {name for file in sources for name in re.findall(r"docs/[\w-]+\.md", file.read_text())}
    assert named and [name for name in named if not (SOURCE / name).exists()] == []


def shipped_findings():
    """The metrics that have a rule."""
    text = "".join(file.read_text() for file in SOURCE.glob("analyses/*.inst"))
    _, *pieces = re.split(r'= metric\("(.*?)"\)', text)
    bodies = zip(pieces[::2], pieces[1::2], strict=True)
    return {name for name, body in bodies if ".issue_eval" in body}


def test_every_shipped_finding_has_an_entry():
    explained = set()
    for entry in (SOURCE / "docs/findings.md").read_text().split("\n### ")[1:]:
        title, meaning, confirm, cure = re.match(
            r"(.*?)\n(.*?)- \*\*Confirm:\*\*(.*?)- \*\*Try:\*\*(.*)", entry, re.DOTALL
        ).groups()
        assert meaning.strip() and list(commands_in(confirm)) and cure.strip(), title
        explained |= set(re.findall(r"\*(.+?)\*", meaning)) or {title}
    assert explained == shipped_findings()
    assert {name for name, _ in listed("analyses", "findings")[1:]} <= explained


def test_the_targets_that_the_manual_names_exist_and_ci_runs_the_checks():
    makefile = (SOURCE / "tests/Makefile.am").read_text()
    named = " ".join(command.text for command in commands(None))
    checks = re.findall(r"make check-(\w+)", named)
    assert checks and all(f"check-{check}" in makefile for check in checks)
    if not (SOURCE / ".ci/run").exists():
        pytest.skip("a tarball has no .ci/run")
    ci = (SOURCE / ".ci/run").read_text()
    assert "./quickstart test" in ci and "./quickstart demo" in ci
    assert all(re.search(rf"check-{check}|for target in .*\b{check}\b", ci) for check in checks)


@pytest.mark.parametrize(
    ("text", "scripts"),
    [
        ("| `inst report run\n  --by rank` | `--by rank` |", ["inst report run --by rank"]),
        ("`A=1 mpirun ./app`, `A=1`, `newtool -x`, `omp simd`", ["A=1 mpirun ./app", "newtool -x"]),
        ("`inst merge` or `inst run --exact`", ["inst merge --help", "inst run --exact -- ./app"]),
        (
            "```sh\nanything\n```\n```text\n$ inst doctor\n`x -y`\n```\n",
            ["anything\n", "inst doctor"],
        ),
    ],
)
def test_the_scan_finds_commands_wherever_they_stand(text, scripts):
    assert [command.script for command in commands_in(text)] == scripts


def test_a_block_that_nothing_runs_is_refused():
    with pytest.raises(AssertionError, match="bash"):
        list(commands_in("```bash\ninst doctor\n```\n"))
