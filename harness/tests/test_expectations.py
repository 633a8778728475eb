"""--expect, --write-expect, --shard and `assay merge`."""

import json
import subprocess

import pytest


@pytest.fixture
def suite(assay):
    good, bad = assay.negation(), assay.negation((0, 0, 0))
    return assay.write_suite("s", {"a+b": good, "a*b": bad, 'two "words"\n#': bad, "ok": good})


def run_expecting(assay, suite, text, *flags):
    (assay.folder / "known.txt").write_bytes(text.encode())
    return assay.run(suite, "--backend", "optimized", "--expect", "known.txt", *flags)


def test_written_expectations_turn_the_same_run_green(assay, suite):
    assert assay.run(suite, "--write-expect", "known.txt").returncode == 1
    run = assay.run(suite, "--expect", "known.txt")
    assert run.returncode == 0
    assert run.statuses("optimized")["a*b"] == "fail"


KNOWN = "optimized s/a*b fail a reason\n* s/two* fail\n"


def test_a_file_saved_on_windows_reads_the_same(assay, suite):
    run = run_expecting(assay, suite, "\ufeff# Note\r\n" + KNOWN.replace("\n", "\r\n") + "\r\n")
    assert run.returncode == 0
    assert run.results("optimized")["a*b"]["expected"] == "a reason"


@pytest.mark.parametrize(
    ("text", "flags", "code"),
    [
        (KNOWN.replace("fail", "crash"), [], 1),
        (KNOWN + "optimized s/ok fail now passes", [], 1),
        (KNOWN + "optimized s/ok fail now passes", ["--filter", "s/ok"], 1),
        (KNOWN + "optimized s/gone fail", [], 1),
        (KNOWN + "optimized s/gone fail", ["--filter", "s/a*"], 0),
        (KNOWN + "optimized s/gone fail", ["--shard", "0/1"], 0),
        (KNOWN + "other s/gone fail", [], 0),
        (KNOWN + "optimized s/ok broken", [], 2),
        (KNOWN + "optimized", [], 2),
    ],
)
def test_stale_and_malformed_entries(assay, suite, text, flags, code):
    assert run_expecting(assay, suite, text, *flags).returncode == code


def revise(assay, suite, text, *flags):
    """What a run makes of the file, which must then turn that same run green."""
    run_expecting(assay, suite, text, "--write-expect", "known.txt", *flags)
    revised = (assay.folder / "known.txt").read_bytes().decode()
    assert run_expecting(assay, suite, revised, *flags).returncode == 0
    return revised


ANNOTATED = "# Why\r\n\r\n" + KNOWN.replace("\n", "\r\n") + "board  s/ok  crash\r\n"


@pytest.mark.parametrize("flags", [[], ["--filter", "s/ok"], ["--shard", "1/2"]])
def test_revising_keeps_every_line_that_is_not_contradicted(assay, suite, flags):
    assert revise(assay, suite, ANNOTATED, *flags) == ANNOTATED


def test_revising_drops_what_is_disproved_and_adds_what_is_new(assay, suite):
    text = "optimized s/ok fail\noptimized s/gone* fail\n* s/two* fail\noptimized s/a*b crash"
    kept, added = revise(assay, suite, text).splitlines()
    assert kept == "* s/two* fail"
    assert added.startswith("optimized s/a*b fail ")


def test_a_glob_that_partly_holds_gets_exceptions(assay, suite):
    text = "optimized s/* fail why\n"
    revised = revise(assay, suite, text, "--filter", "s/ok")
    assert revised == text + "optimized s/ok pass\n"
    assert revise(assay, suite, revised) == revised + "optimized s/a+b pass\n"


def test_a_case_that_is_excepted_must_pass(assay, suite):
    assert run_expecting(assay, suite, KNOWN + "* s/a*b pass").returncode == 1


def test_a_run_of_one_suite_keeps_the_lines_of_others(assay, suite):
    text = KNOWN + "optimized other/* fail\noptimized *float16* fail\n"
    run_expecting(assay, suite, text, "--write-expect", "known.txt")
    assert (assay.folder / "known.txt").read_text() == text


def test_only_a_whole_run_replaces_a_file_that_it_was_not_given(assay, suite):
    known = assay.folder / "known.txt"
    known.write_text("board t/x fail\n")
    assay.run(suite, "--write-expect", known, "--filter", "s/ok")
    assert known.read_text() == "board t/x fail\n"
    assay.run(suite, "--write-expect", known)
    assert "board" not in known.read_text()


def test_odd_names_mean_their_own_case_alone(assay):
    good, bad = assay.negation(), assay.negation((0, 0, 0))
    suite = assay.write_suite("s", {"a b": good, "a\tb": bad, "a?b": bad, "a*": bad})
    revise(assay, suite, "")
    for name, result in assay.run(suite, "--backend", "optimized").results("optimized").items():
        if name != "a b":
            command = ["bash", "-c", result["rerun"] + " --json again.json"]
            subprocess.run(command, cwd=assay.folder, capture_output=True, check=False)
            again = json.loads((assay.folder / "again.json").read_text())
            assert [each["case"] for each in again["results"]] == [name]


def test_filters_add_up_and_exclusions_win(assay, suite):
    flags = ["--filter", "s/a*", "--filter", "s/ok", "--exclude", "s/a*b", "--exclude", "*k"]
    assert assay("list", *flags, suite).stdout == "s/a+b\n"
    assert "leaves none of 4" in assay("list", suite, "--exclude", "*").stderr
    assert run_expecting(assay, suite, KNOWN, "--exclude", "s/two*").returncode == 0


@pytest.mark.parametrize(("text", "code"), [(KNOWN, 0), (KNOWN + "optimized s/gone fail", 1)])
def test_merge_finds_an_entry_that_matches_in_no_shard(assay, suite, text, code):
    for i in range(2):
        assert run_expecting(assay, suite, text, "--shard", f"{i}/2").returncode == 0
        (assay.folder / "results.json").rename(assay.folder / f"{i}.json")
    assert assay("merge", "0.json", "1.json").returncode == code


@pytest.mark.parametrize(
    ("name", "node", "flags", "cause"),
    [
        ("t", "y", [], "different suites or filters"),
        ("s", "z", [], "different versions of the suite s"),
        ("s", "y", ["--atol", 9], "judged differently"),
    ],
)
def test_merge_refuses_shards_of_different_runs(assay, name, node, flags, cause):
    first = assay.write_suite("s", dict.fromkeys("ab", assay.negation()))
    assay("run", first, "--shard", "0/2", "--json", "0.json")
    second = assay.write_suite(name, dict.fromkeys("ab", assay.negation(node=node)))
    assay("run", second, "--shard", "1/2", "--json", "1.json", *flags)
    done = assay("merge", "0.json", "1.json")
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.fixture
def shards(assay, suite):
    other = assay.write_suite("t", dict.fromkeys("xyz", assay.negation()))
    for i, paths in enumerate([(suite, other), (other, suite), (suite, other)]):
        assay("run", *paths, "--shard", f"{i}/3", "--json", f"{i}.json")
    return suite, other


def test_merged_shards_equal_the_whole_run(assay, shards):
    def outline(name):
        results = json.loads((assay.folder / name).read_text())["results"]
        return [(r["suite"], r["case"], r["backend"], r["status"], r["outputs"]) for r in results]

    assert [len(outline(f"{i}.json")) for i in range(3)] == [6, 4, 4]
    assert assay("merge", "2.json", "0.json", "1.json", "--json", "merged.json").returncode == 1
    assay.run(*shards)
    assert outline("merged.json") == outline("results.json")


@pytest.mark.usefixtures("shards")
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (["0.json", "2.json"], "shard 1/3 is missing"),
        (["0.json", "1.json"], "shard 2/3 is missing"),
        (["0.json", "1.json", "1.json", "2.json"], "shard 1/3 is repeated"),
        (["0.json", "s.zip"], "s.zip: not a results file"),
    ],
)
def test_merge_refuses_an_incomplete_set(assay, files, cause):
    done = assay("merge", *files, "--json", "merged.json")
    assert done.returncode == 2
    assert cause in done.stderr
    assert not (assay.folder / "merged.json").exists()
