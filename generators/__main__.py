"""Regenerates test zips. Only those whose content changes are rewritten."""

import argparse
import sys
from pathlib import Path

from generators import archive, registry
from generators.build import build_suite
from generators.errors import GeneratorError

TESTDATA = Path(__file__).resolve().parent.parent / "testdata"


def generate(name: str, recipes: list[registry.Recipe], folder: Path) -> None:
    path = folder / f"{name}.zip"
    changed = archive.write_if_changed(path, archive.lay_out(name, build_suite(recipes)))
    state = "written" if changed else "unchanged"
    print(f"{name:32} {len(recipes):4} cases {path.stat().st_size / 1000:7.1f} kB  {state}")


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/generate", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help="a suite, a module or a glob (default: all)"
    )
    parser.add_argument("--list", action="store_true", help="list the suites and write nothing")
    parser.add_argument("--output", type=Path, default=TESTDATA, help="default: testdata/")
    parser.add_argument("--keep-going", action="store_true", help="go on after a suite fails")
    return parser.parse_args(arguments)


def main(arguments: list[str] | None = None) -> int:
    options = parse(arguments)
    try:
        suites = registry.select(registry.discover(), options.suites or ["*"])
    except GeneratorError as error:
        print(error, file=sys.stderr)
        return 2

    status = 0
    for name, recipes in suites.items():
        if options.list:
            print(f"{name:32} {len(recipes):4} cases")
            continue
        try:
            generate(name, recipes, options.output)
        except GeneratorError as error:
            print(f"{error}\n{name}.zip was not written", file=sys.stderr)
            status = 1
            if not options.keep_going:
                break
    return status


if __name__ == "__main__":
    sys.exit(main())
