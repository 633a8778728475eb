// The times of a run: of its suites, or of one suite's cases.

const MOST_TIMED_ROWS = 25;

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
    lines.length > 0 && [legend(run), dotPlot(run, lines)]);
}
