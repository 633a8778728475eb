"""Suites as people really save them."""

import io
import subprocess
import zipfile

import numpy as np
import pytest


def as_windows_text(contents):
    if isinstance(contents, bytes):
        return contents
    return "\ufeff" + contents.replace("\n", "\r\n") + "\r\n\r\n"


@pytest.mark.parametrize(
    "resave",
    [
        lambda files: (
            {f"s/{name}": contents for name, contents in files.items()}
            | {"s/": "", "s/.DS_Store": "x", "__MACOSX/s/._manifest.json": "x"}
        ),
        lambda files: {name.replace("/", "\\"): contents for name, contents in files.items()},
        lambda files: {f"./{name}": contents for name, contents in files.items()},
        lambda files: {name: as_windows_text(contents) for name, contents in files.items()},
        lambda files: files | {"manifest.json": files["manifest.json"].replace(": 1,", ": 1.0,")},
    ],
    ids=["finder", "backslashes", "dot", "windows_text", "format_with_a_point"],
)
def test_a_suite_that_was_saved_again_still_passes(assay, files, resave):
    assay.write_zip("Prüfung 1.ZIP", resave(files))
    assert assay.run(".").statuses("optimized") == {"a": "pass", "b": "pass"}


def test_an_unpacked_suite_is_found_in_a_folder(assay, files):
    with zipfile.ZipFile(assay.write_zip("s.zip", files)) as archive:
        archive.extractall(assay.folder / "deep/er")
    assert assay.run("deep").statuses("optimized") == {"a": "pass", "b": "pass"}
    assert "two suites are named" in assay.run(".").stderr


@pytest.mark.parametrize("flags", ["-r", "-r0", "-r -fz", "-r -fd", "-r -Z bzip2"])
def test_the_zip_command_changes_nothing(assay, files, flags):
    with zipfile.ZipFile(assay.write_zip("s.zip", files)) as archive:
        archive.extractall(assay.folder / "größe 1")
    subprocess.run(["zip", "-q", *flags.split(), "t.zip", "größe 1"], cwd=assay.folder, check=True)
    assert assay.run("t.zip").statuses("optimized") == {"a": "pass", "b": "pass"}


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize(("dtype", "order"), [("<f4", "F"), (">f4", "C"), (">f4", "F")])
def test_any_layout_of_an_array_gives_the_same_tensor(assay, version, dtype, order):
    x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    files = assay.suite_files("s", {"a": assay.negation(-x)})
    np.lib.format.write_array(stream := io.BytesIO(), x.astype(dtype, order), version)
    suite = assay.write_zip("s.zip", files | {"0/inputs0.npy": stream.getvalue()})
    assert assay.run(suite).returncode == 0


def test_a_locale_with_a_decimal_comma_changes_nothing(assay, monkeypatch):
    folder = assay.folder
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"], check=True)
    half = 'op: "LeakyRelu" attr { key: "alpha" value { f: 0.5 } }'
    case = assay.negation([-1.5]) | {"inputs": {"x": np.float32([-3])}}
    case["graph"] = case["graph"].replace('op: "Neg"', half)
    suite = assay.write_suite("s", {"größe": case, "wrong": assay.negation([-1, -2, -3.25])})
    (folder / "known.txt").write_text(as_windows_text("# Known\n* s/wrong fail Zu groß\n"))
    monkeypatch.setenv("LOCPATH", str(folder))
    monkeypatch.setenv("LC_ALL", "de_DE")
    assert subprocess.check_output(["locale", "decimal_point"]) == b",\n"

    run = assay.run(suite, "--expect", "known.txt", "--timeout", "99.5")
    assert run.returncode == 0
    assert run.statuses("optimized") == {"größe": "pass", "wrong": "fail"}
    assert run.results("optimized")["wrong"]["outputs"][0]["max_abs"] == 0.25
