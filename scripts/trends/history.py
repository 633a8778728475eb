"""Reads the nights of a history folder."""

import json
import statistics
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TONIGHT, LAST_NIGHT = "optimized", "last_night"


@dataclass(frozen=True)
class Night:
    """Each dict but `statuses` is by SUITE/CASE."""

    date: str
    commit: str
    cpu: str
    statuses: Counter[str]
    medians_ns: dict[str, float]
    baseline_medians_ns: dict[str, float]
    regressions: dict[str, float]  # The ratio of the new time to the old.
    untimed: dict[str, str]  # The status.


def read_history(folder: Path) -> list[Night]:
    """Oldest first. A night that cannot be read is left out, with a warning."""
    nights = []
    for path in sorted(filter(Path.is_dir, folder.iterdir())):
        try:
            nights.append(_read_night(path))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            print(f"warning: leaving out {path}: {error!r}", file=sys.stderr)
    return nights


def _read_night(path: Path) -> Night:
    """Converts each value here, so that one of the wrong type costs its night and not the page."""
    bench = json.loads((path / "bench.json").read_bytes())
    conformance = json.loads((path / "conformance.json").read_bytes())
    return Night(
        date=path.name.partition("T")[0],
        commit=(path / "commit").read_text().strip(),
        cpu=str(bench["context"]["cpu_model"]),
        statuses=Counter(result["status"] for result in conformance["results"]),
        medians_ns=_medians(bench, TONIGHT),
        baseline_medians_ns=_medians(bench, LAST_NIGHT),
        regressions={
            case: float(change["ratio"])
            for case, change in _rows_of(bench["changes"], TONIGHT)
            if change["verdict"] == "regression"
        },
        untimed={case: str(row["status"]) for case, row in _rows_of(bench["untimed"], TONIGHT)},
    )


def _rows_of(rows: list[Any], backend: str) -> list[tuple[str, Any]]:
    named = [(row["run_name"].rpartition("/"), row) for row in rows]
    return [(case, row) for (case, _, name), row in named if name == backend]


def _medians(bench: Any, backend: str) -> dict[str, float]:
    key = "cpu_time" if bench["context"]["clock"] == "cpu" else "real_time"
    times = defaultdict(list)
    for case, row in _rows_of(bench["benchmarks"], backend):
        times[case].append(float(row[key]))
    return {case: statistics.median(values) for case, values in times.items()}
