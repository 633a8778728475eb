"""--expect, --write-expect, --shard and `assay merge`."""

import json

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
