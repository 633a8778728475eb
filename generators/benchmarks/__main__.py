"""Writes the benchmark suites: networks in float32 and int8, and the single ops of `kernels`."""

import argparse
import sys
from pathlib import Path

from generators import archive
from generators.benchmarks import kernels, models, quantized
from generators.build import BuiltCase, build_suite

SUITES = [*models.MODELS, *quantized.MODELS, kernels.SUITE]
DEFAULT_OUTPUT = Path(__file__).resolve().parents[2] / "build" / "models"


def build(name: str) -> list[BuiltCase]:
    if name in models.MODELS:
        return [models.build_model(models.MODELS[name])]
    if name in quantized.MODELS:
        return [quantized.build_model(quantized.MODELS[name])]
    return build_suite(kernels.recipes())


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="scripts/generate-benchmarks", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)} (default: all)"
    )
    parser.add_argument(
        "--output", type=Path, default=DEFAULT_OUTPUT, help="default: build/models/"
    )
    parser.add_argument("--missing", action="store_true", help="leave zips that exist alone")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.suites if name not in SUITES]:
        parser.error(f"no suite is called {unknown[0]!r}; choose from {', '.join(SUITES)}")

    for name in options.suites or SUITES:
        path = options.output / f"{name}.zip"
        if options.missing and path.exists():
            continue
        # Random floats barely compress, and every benchmark run would pay to inflate them.
        archive.write_if_changed(path, archive.lay_out(name, build(name)), compress=False)
        print(f"{name:32} {path.stat().st_size / 1e6:7.1f} MB", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
