"""One case's times over the nights, as inline SVG."""

from html import escape

from trends.history import Night

_WIDTH, _HEIGHT = 360, 150
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 348, 22, 126


def format_duration(nanoseconds: float) -> str:
    for unit in ("ns", "µs", "ms"):
        if nanoseconds < 999.5:
            return f"{nanoseconds:.3g} {unit}"
        nanoseconds /= 1000
    return f"{nanoseconds:.2f} s"


def format_change(ratio: float) -> str:
    return f"{ratio - 1:+.0%}"


def render_chart(case: str, nights: list[Night]) -> str:
    """Needs a night that timed the case."""
    return _Chart(case, nights).render()


class _Chart:
    def __init__(self, case: str, nights: list[Night]) -> None:
        self.case = case
        self.nights = nights
        tables = [table for n in nights for table in (n.medians_ns, n.baseline_medians_ns)]
        times = [table[case] for table in tables if case in table]
        # The margin keeps a percent of noise from filling the chart.
        self.low, self.high = 0.9 * min(times), 1.1 * max(*times, 1)

    def render(self) -> str:
        marks = "".join(self._marks(index, night) for index, night in enumerate(self.nights))
        return (
            f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Time by night">'
            f"{self._axes()}{self._line()}{marks}</svg>"
        )

    def _x(self, index: int) -> float:
        share = index / (len(self.nights) - 1) if len(self.nights) > 1 else 1
        return round(_LEFT + 6 + share * (_RIGHT - _LEFT - 6), 1)

    def _y(self, time_ns: float) -> float:
        return round(_BOTTOM - (time_ns - self.low) / (self.high - self.low) * (_BOTTOM - _TOP), 1)

    def _axes(self) -> str:
        levels = "".join(
            f'<path class="grid" d="M{_LEFT} {self._y(time)}H{_RIGHT}"/>'
            f'<text class="end" x="{_LEFT - 5}" y="{self._y(time) + 4}">'
            f"{format_duration(time)}</text>"
            for time in (self.low, (self.low + self.high) / 2, self.high)
        )
        first, last = escape(self.nights[0].date), escape(self.nights[-1].date)
        return (
            f'{levels}<text x="{_LEFT}" y="{_HEIGHT - 6}">{first}</text>'
            f'<text class="end" x="{_RIGHT}" y="{_HEIGHT - 6}">{last}</text>'
        )

    def _line(self) -> str:
        """It breaks at a night without a time, and where the processor changes."""
        path, last_cpu = "", None
        for index, night in enumerate(self.nights):
            time = night.medians_ns.get(self.case)
            if time is not None:
                path += f"{'L' if night.cpu == last_cpu else 'M'}{self._x(index)} {self._y(time)}"
            last_cpu = None if time is None else night.cpu
        return f'<path class="trend" d="{path}"/>'

    def _marks(self, index: int, night: Night) -> str:
        x, label = self._x(index), escape(f"{night.date}, {night.commit}")
        if status := night.untimed.get(self.case):
            return (
                f'<text class="bad middle" x="{x}" y="{_BOTTOM}">&times;'
                f"<title>{label}: {escape(status)}</title></text>"
            )
        if (time := night.medians_ns.get(self.case)) is None:
            return ""
        marks = ""
        if before := night.baseline_medians_ns.get(self.case):
            marks += f'<circle class="before" cx="{x}" cy="{self._y(before)}" r="2.5"/>'
        if ratio := night.regressions.get(self.case):
            # Labels take rows in turn, or those of nearby nights would cover each other.
            row = sum(self.case in earlier.regressions for earlier in self.nights[:index]) % 4
            y = _TOP - 8 + 12 * row
            side = "end" if x > (_LEFT + _RIGHT) / 2 else "start"
            marks += (
                f'<g class="regression"><path d="M{x} {y + 3}V{_BOTTOM}"/>'
                f'<text class="{side}" x="{x}" y="{y}">'
                f"{escape(night.commit)} {format_change(ratio)}</text></g>"
            )
        return (
            f'{marks}<circle class="{"bad" if ratio else "point"}" cx="{x}" cy="{self._y(time)}" '
            f'r="{4 if ratio else 2.5}"><title>{label}: {format_duration(time)}</title></circle>'
        )
