"""Assay as it is installed, and as a vendor's own CMake project uses it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

VENDOR_PROJECT = Path(__file__).parent / "vendor_project"
BUILD = Path(os.environ["ASSAY_BIN"]).parent


def call(*command, cwd=None, status=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert (done.returncode == 0) == (status == 0), done.stdout + done.stderr
    return done.stdout + done.stderr


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installed tree that has since been moved."""
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "then here")


def test_with_no_path_it_runs_its_own_suite_from_any_folder(prefix, assay):
    program = prefix / "bin/assay"
    assert call(program, "list", cwd="/") == assay("list", assay.testdata).stdout
    assert "relu" in call(program, "run", "--filter", "relu/*", "--verbose", cwd="/")
    version = call(program, "--version")
    assert re.fullmatch(r"assay \d+\.\d+\.\d+\n", version)
    assert call(prefix / "bin/assay-worker", "--version").split()[1] == version.split()[1]


def test_the_delegate_exports_two_symbols(prefix):
    (library,) = prefix.rglob("lib*_delegate.so")
    assert library.name == "libassay_delegate.so"
    assert call("nm", "--dynamic", "--defined-only", "--just-symbols", library).split() == [
        "tflite_plugin_create_delegate",
        "tflite_plugin_destroy_delegate",
    ]


def test_a_program_without_its_suite_says_where_it_looked(prefix, tmp_path):
    (tmp_path / "bin").mkdir()
    program = shutil.copy(prefix / "bin/assay", tmp_path / "bin")
    assert "share/assay/testdata" in call(program, "run", status=2)


def test_the_installed_headers_are_those_that_the_docs_name_and_need_no_other(prefix):
    include = prefix / "include/assay"
    page = (prefix / "share/doc/assay/docs/compatibility.md").read_text()
    headers = sorted(map(str, files_under(include)))
    assert headers == sorted(set(re.findall(r"`([\w/]+\.h)`", page)))
    call("c++", "-std=c++20", "-fsyntax-only", "-I.", "-xc++-header", *headers, cwd=include)


def test_a_vendors_project_builds_and_runs_its_tests(prefix, assay):
    source = shutil.copytree(VENDOR_PROJECT, assay.folder / "source")
    build = assay.folder / "build"
    call("cmake", "-GNinja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", build)
    registered = call("ctest", "--show-only", "-R", "/remote", cwd=build)
    assert f"Total Tests: {len(list(assay.testdata.glob('*.zip')))}\n" in registered

    selection = ["--output-on-failure", "-R", "/mine|/relu/remote|classifier"]
    assert "0 tests failed out of 4" in call("ctest", *selection, cwd=build)
    printed = call("ctest", "-R", "/mine|/scoped", cwd=build)
    assert re.findall(r"conformance/(\S+) \(Skipped\)", printed) == ["tile/mine", "tile/scoped"]
    (source / "known.txt").write_text("")
    assert "2 tests failed out of 4" in call("ctest", *selection, cwd=build, status=1)


def test_each_suite_keeps_its_own_reports(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(p NONE)
        find_package(assay REQUIRED)
        enable_testing()
        set(relu ${ASSAY_SUITE_DIR}/relu.zip)
        assay_add_conformance_tests(two BACKEND optimized SUITES ${relu} ${ASSAY_SUITE_DIR}/tile.zip
                                    OPTIONS --junit out/two.xml --json=out/two --markdown /dev/null)
        assay_add_conformance_tests(one BACKEND optimized SUITES ${relu}
                                    OPTIONS --junit out/one.xml)""")
    package = next(prefix.rglob("assay-config.cmake")).parent
    call("cmake", "-Bb", f"-Dassay_DIR={package}", cwd=tmp_path)
    (out := tmp_path / "b/out").mkdir()
    call("ctest", "--output-on-failure", cwd=tmp_path / "b")
    names = {path.name for path in out.iterdir()}
    assert names == {"one.xml", "two-relu.xml", "two-tile.xml", "two-relu", "two-tile"}
    assert "relu" not in (out / "two-tile.xml").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("assay_add_conformance_tests(x BACKEND optimized)", None),
        ("assay_add_conformance_tests(x)", "give one of PLUGIN, WORKER and BACKEND"),
        ("assay_add_conformance_tests(x BACKEND optimized SUITES gone)", "no suite at"),
        ("assay_add_conformance_tests(x PLUG_IN a.so)", "cannot use PLUG_IN"),
        ("find_package(assay REQUIRED COMPONENTS api)", "Its api needs C++"),
    ],
)
def test_the_package_needs_no_compiler_and_names_a_mistake(prefix, tmp_path, line, cause):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.20)
        project(p NONE)
        find_package(assay REQUIRED)
        {line}""")
    package = next(prefix.rglob("assay-config.cmake")).parent
    output = call("cmake", "-Bb", f"-Dassay_DIR={package}", cwd=tmp_path, status=cause is not None)
    assert (cause or "Generating done") in " ".join(output.split())


def test_the_deb_holds_the_same_files_and_names_its_libraries(prefix, tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (deb,) = tmp_path.glob("assay_*.deb")
    assert "libprotobuf" in call("dpkg-deb", "--field", deb, "Depends")
    call("dpkg-deb", "--extract", deb, tmp_path / "root")
    assert files_under(tmp_path / "root/usr") == files_under(prefix)
    call(tmp_path / "root/usr/bin/assay", "run", "--filter", "relu/*", cwd="/")
