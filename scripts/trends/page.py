"""The page: the regressions, a chart for each case, and a row for each night."""

from html import escape
from pathlib import Path

from trends.chart import format_change, format_duration, render_chart
from trends.history import Night

# More would run together in a chart. The history itself keeps every night.
_MOST_NIGHTS = 60


def render_page(history: list[Night]) -> str:
    nights = history[-_MOST_NIGHTS:]
    cases = sorted({case for night in nights for case in night.medians_ns})
    kernels = [case for case in cases if case.startswith("kernels/")]
    models = [case for case in cases if not case.startswith("kernels/")]
    style = Path(__file__).with_name("page.css").read_text()
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Assay nightly</title>
<style>{style}</style>
<h1>Assay nightly</h1>
<p>Each line is a night's median time. A ring is the worker of the night before, timed in the same
rounds: where ring and line move together, the machine changed and the code did not.</p>
{_regressions(nights)}
{_charts("Models", models, nights)}
{_charts("Kernels", kernels, nights)}
{_nights(nights)}
</html>
"""


def _table(title: str, heads: list[str], rows: list[list[str]]) -> str:
    def line(tag: str, cells: list[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>\n"

    if not rows:
        return f"<h2>{title}</h2><p>None.</p>"
    lines = line("th", heads) + "".join(line("td", row) for row in rows)
    return f'<h2>{title}</h2><div class="scroll"><table>{lines}</table></div>'


def _regressions(nights: list[Night]) -> str:
    rows = [
        [night.date, night.commit, case, format_change(ratio)]
        for night in reversed(nights)
        for case, ratio in night.regressions.items()
    ]
    return _table("Regressions", ["Night", "Commit", "Case", "Time"], rows)


def _charts(title: str, cases: list[str], nights: list[Night]) -> str:
    def figure(case: str) -> str:
        last = nights[-1]
        time = last.medians_ns.get(case)
        latest = format_duration(time) if time else last.untimed.get(case, "not run")
        name = escape(case.removeprefix("kernels/")).replace(",", ",<wbr>")
        return (
            f"<figure><figcaption><span>{name}</span><b>{escape(latest)}</b></figcaption>"
            f"{render_chart(case, nights)}</figure>\n"
        )

    figures = "".join(map(figure, cases))
    return f'<h2>{title}</h2><div class="charts">{figures}</div>' if cases else ""


def _nights(nights: list[Night]) -> str:
    rows = [
        [
            night.date,
            night.commit,
            night.cpu,
            ", ".join(f"{count} {status}" for status, count in night.statuses.most_common()),
            f"{len(night.medians_ns)} of {len(night.medians_ns) + len(night.untimed)}",
            str(len(night.regressions)) if night.baseline_medians_ns else "no baseline",
        ]
        for night in reversed(nights)
    ]
    heads = ["Night", "Commit", "Processor", "Conformance", "Timed", "Regressions"]
    return _table("Nights", heads, rows)
