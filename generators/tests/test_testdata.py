"""Checks the committed zips against the suites that define them."""

import json

from generators import archive, registry
from generators.__main__ import TESTDATA, main


def test_the_zips_hold_exactly_the_defined_cases():
    stored = {
        path.stem: [
            case["name"] for case in json.loads(archive.read(path)["manifest.json"])["cases"]
        ]
        for path in TESTDATA.glob("*.zip")
    }
    defined = {name: [r.name for r in recipes] for name, recipes in registry.discover().items()}
    assert stored == defined


def test_the_zips_stay_small():
    assert sum(path.stat().st_size for path in TESTDATA.glob("*.zip")) < 15_000_000


def test_regenerating_gives_the_committed_content(tmp_path):
    # These suites do no float arithmetic, so they come out the same on every CPU.
    suites = ["bitwise", "logical", "shifts"]
    assert main([*suites, "--output", str(tmp_path)]) == 0
    for name in suites:
        assert archive.read(tmp_path / f"{name}.zip") == archive.read(TESTDATA / f"{name}.zip")


def test_an_unknown_suite_is_a_wrong_call(tmp_path, capsys):
    assert main(["no_such_suite", "--output", str(tmp_path)]) == 2
    assert "no_such_suite" in capsys.readouterr().err
