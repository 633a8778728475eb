"""The manual: its commands run, its links lead somewhere, and it stays short."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# test_check_models.py runs this page's first part with LiteRT, and test_boards.py the rest by ssh.
RUN_ELSEWHERE = ROOT / "docs/porting.md"
# By how a command starts.
NOT_RUN = {
    "scripts/run": "it installs packages and builds the programs that this test uses",
    "scripts/test": "it is what runs this test",
    ".ci/run": "it is what runs this test",
    "cmake --preset": "it is the build that runs this test",
    "scripts/lint": "it is a stage of CI",
    "sudo cmake --install": "it writes to the system; installing.md's form of it runs",
    "cpack": "it writes to the build folder; test_package.py runs it into another",
    "build/release/bin/assay-mutation": "it is the test named mutation",
    "scripts/generate": "it rewrites testdata/; generators/tests runs the generators",
    "scripts/compare-peers": "it downloads the peers, and needs a quiet machine for minutes",
    "scripts/neon-proxies": "it downloads LLVM and XNNPACK",
    'assay run "$(scripts/backend': "it installs LiteRT; backends/adapters/tests runs that worker",
    "assay run testdata --worker 'mine=": "it needs the reader's own runtime",
    "scp -r backends/adapters": "it installs packages on a board",
}


def commands_of(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return "".join(blocks).replace("\\\n", "").splitlines()


def excuse(command):
    if command in commands_of(RUN_ELSEWHERE):
        return "porting.md has it, and other tests run that page"
    return next((why for start, why in NOT_RUN.items() if command.startswith(start)), None)


ALL_COMMANDS = [command for page in PAGES if page != RUN_ELSEWHERE for command in commands_of(page)]


def copy_model(assay, suite, case, name):
    assert assay("extract", suite, "--case", case, "-o", f"{name}.case").returncode == 0
    folder = assay.folder / f"{name}.case"
    graph = json.loads((folder / "manifest.json").read_text())["cases"][0]["graph"]
    shutil.copy(folder / graph, assay.folder / name)


@pytest.fixture
def readers_files(assay, monkeypatch):
    """What the pages take for granted: a checkout, a build, models and plug-ins."""
    folder = assay.folder
    (folder / "testdata").symlink_to(assay.testdata)
    (folder / "build").mkdir()
    (folder / "build/release").symlink_to(assay.bin.parent)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", f"{assay.bin}:{os.environ['PATH']}")

    for name in ("mine.so", "old.so"):
        shutil.copy(assay.bin.parent / "plugins/example.so", folder / name)
    example = (ROOT / "backends/plugins/example.c").read_text()
    (folder / "faulty.c").write_text(example.replace("return x + y;", "return x + y + 1;"))
    compile_it = ["cc", "-shared", "-fPIC", "-I", ROOT / "backends", "faulty.c", "-o", "faulty.so"]
    subprocess.run(compile_it, cwd=folder, check=True)

    run = assay.run("testdata/tflite_binary.zip", "--filter=*=ADD,*float32*", "--plugin=faulty.so")
    case = next(case for case, status in run.statuses("example").items() if status == "fail")
    copy_model(assay, "testdata/tflite_binary.zip", case, "model.tflite")
    assay("record", "model.tflite", "-o", "model.zip")

    shape = 'attr { key: "shape" value { shape { dim { size: 3 } } } } attr {'
    negation = assay.negation(node="logits")
    negation["graph"] = negation["graph"].replace("attr {", shape)
    copy_model(assay, assay.write_suite("s", {"a": negation}), "a", "model.pb")
    np.save(folder / "x.npy", negation["inputs"]["x"])
    np.save(folder / "y.npy", negation["outputs"]["logits"])
    assay("run", "testdata/relu.zip", "--json", "yesterday.json")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if not all(map(excuse, commands_of(p)))], ids=lambda page: page.name
)
@pytest.mark.usefixtures("readers_files")
def test_the_commands_of_a_page_run_in_order(assay, page):
    for command in commands_of(page):
        if excuse(command):
            continue
        done = subprocess.run(["bash", "-c", command], cwd=assay.folder, capture_output=True)
        # Whether this machine has slowed between two benchmarks is not for a test to say.
        is_timed = "--baseline" in command and b" 1 compared" in done.stdout
        assert done.returncode == 0 or is_timed, (command, done.stdout, done.stderr)


@pytest.mark.parametrize("command", list(filter(excuse, ALL_COMMANDS)))
def test_a_command_that_is_not_run_here_says_why(command):
    for script in re.findall(r"(?:scripts|\.ci)/[\w-]+", command):
        assert os.access(ROOT / script, os.X_OK)
    pytest.skip(excuse(command))


def test_each_excuse_is_for_some_command():
    assert [s for s in NOT_RUN if not any(command.startswith(s) for command in ALL_COMMANDS)] == []


def test_each_link_leads_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    def prose(page):
        return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)

    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((.+?)\)", prose(page))]
    assert len(links) > 50
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), (page.name, link)
        assert not anchor or anchor in anchors(target), (page.name, link)


def test_the_manual_is_short():
    assert sum(len(page.read_text().split()) for page in PAGES if page.name != "ops.md") <= 15_000
