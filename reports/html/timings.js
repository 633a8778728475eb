// A dot plot of times on a logarithmic axis: of the suites, or of one suite's cases.

const MOST_TIMED_ROWS = 25;
const SERIES_COLORS = 5;

function getOrAdd(map, key) {
  if (!map.has(key)) map.set(key, new Map());
  return map.get(key);
}

/** Suite -> case -> backend -> time. A wrong answer has no time worth showing. */
function collectTimes(rows) {
  const suites = new Map();
  for (const row of rows) {
    if (row.status !== "pass" || !(row.time > 0)) continue;
    getOrAdd(getOrAdd(suites, row.suite), row.name).set(row.backend, row.time);
  }
  return suites;
}

/** Over the cases that every backend with a time in the suite has one for, so that they compare. */
function totalTimes(cases) {
  const backends = new Set();
  for (const times of cases.values()) for (const backend of times.keys()) backends.add(backend);
  const totals = new Map();
  for (const times of cases.values()) {
    if (times.size < backends.size) continue;
    for (const [backend, time] of times) totals.set(backend, (totals.get(backend) ?? 0) + time);
  }
  return totals;
}

function seriesDot(run, name, style = "", title = "") {
  const series = run.backends.findIndex((backend) => backend.name === name);
  return html("i", {
    class: run.backends[series].emulated ? "dot emulated" : "dot",
    style: `--tone: var(--series-${series % SERIES_COLORS}); ${style}`,
    title: visible(title),
  });
}

/** Each of `lines` is a label and a map from backend to time. */
function dotPlot(run, lines) {
  const logs = lines.flatMap(([, times]) => [...times.values()].map(Math.log10));
  const low = Math.floor(Math.min(...logs));
  const decades = Math.floor(Math.max(...logs)) + 1 - low;
  const place = (time) => 100 * (Math.log10(time) - low) / decades;
  const ticks = Array.from({ length: decades + 1 }, (_, i) => 10 ** (low + i));
  return html("div", { class: "plot", style: `--decade: ${100 / decades}%` },
    html("span"),
    html("div", { class: "track ticks quiet" }, ticks.map((time) =>
      html("span", { style: `left: ${place(time)}%` }, formatDuration(time)))),
    lines.map(([label, times]) => {
      const places = [...times.values()].map(place);
      const span = `left: ${Math.min(...places)}%; right: ${100 - Math.max(...places)}%`;
      return [
        html("span", { title: visible(label) }, label),
        html("div", { class: "track ruled" }, html("i", { class: "span", style: span }),
          [...times].map(([backend, time]) => seriesDot(
            run, backend, `left: ${place(time)}%`, `${backend}: ${formatDuration(time)}`))),
      ];
    }));
}

function showTimings(run, suite) {
  run.times ??= collectTimes(run.rows);
  const all = suite ? [...run.times.get(suite) ?? []]
    : [...run.times].map(([name, cases]) => [name, totalTimes(cases)]);
  const lines = all.filter(([, times]) => times.size > 0)
    .map(([label, times]) => [label, times, Math.max(...times.values())])
    .sort((a, b) => b[2] - a[2]).slice(0, MOST_TIMED_ROWS);
  const what = suite ? `cases of ${suite}` : "suites, over the cases that all backends pass";
  fill(byId("timings"),
    html("h2", {}, "Timings ", quiet(lines.length === 0 ? "no passing case was timed"
      : `the slowest ${what}; one run each, so no benchmark`)),
    lines.length > 0 && [
      html("p", { class: "legend" }, run.backends.map(({ name, emulated }) =>
        html("span", {}, seriesDot(run, name), ` ${name}`, emulated && quiet(" (emulated)")))),
      dotPlot(run, lines),
    ]);
}

