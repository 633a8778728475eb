"""What the command says of itself, and what it checks before it starts work."""

import re

import pytest


def test_each_subcommand_has_examples_with_flags_that_it_takes(assay):
    listing = assay("--help").stdout.partition("Subcommands:")[2].partition("Examples:")[0]
    subcommands = re.findall(r"^  (\w+) ", listing, re.MULTILINE)
    assert {"run", "bench", "ops"} < set(subcommands)
    for subcommand in subcommands:
        options, _, examples = assay(subcommand, "--help").stdout.partition("\nExample")
        assert f"\n  assay {subcommand}" in examples
        assert set(re.findall(r" (--?[a-z-]+)", examples)) <= set(re.findall(r"-[a-z-]+", options))


@pytest.mark.parametrize(
    "command",
    [
        ["run", "s.zip", "--html"],
        ["bench", "s.zip", "--json"],
        ["explain", "s.zip", "-o"],
        ["fuzz", "--save"],
        ["fuzz", "-o"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("target", ["file/new.zip", "file/new"])
def test_an_unwritable_path_is_reported_before_any_case_runs(assay, command, target):
    assay.write_suite("s", {"a": assay.negation()})
    (assay.folder / "file").touch()
    worker = f"w=tee requests | '{assay.bin}/assay-worker'"
    done = assay(*command, target, "--worker", worker)
    assert done.returncode == 2
    assert "cannot write" in done.stderr
    assert not any(path.stat().st_size for path in assay.folder.glob("requests"))


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["rnu"], '"rnu" is not a command; did you mean run?'),
        (["benchmark", "s.zip"], "did you mean bench?"),
        (["expalin", "--case", "a"], "did you mean explain?"),
        (["frobnicate"], "they are check, run, bench,"),
        (["run", "--plugn=a.so"], "run has no flag --plugn; did you mean --plugin?"),
    ],
)
def test_a_mistyped_word_gets_a_suggestion(assay, words, hint):
    done = assay(*words)
    assert done.returncode == 2
    assert hint in done.stderr
