// The summary of the run, and the matrix of suites and backends.

const occurring = (tally) => Object.entries(tally.counts).filter(([, count]) => count > 0);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function statusBar(tally) {
  return html("div", { class: "bar" }, occurring(tally).map(([status, count]) =>
    html("span", { class: status, style: `flex: ${count}` })));
}

function otherCounts(tally) {
  return occurring(tally).filter(([status]) => status !== "pass").map(([status, count]) =>
    html("b", { class: status }, `${formatCount(count)} ${status}`));
}

function backendCard(backend, tally) {
  const speed = backend.emulated ? "emulated: its times are not speed"
    : tally.speedUp > 0 && `${tally.speedUp.toFixed(1)}× the reference's speed`;
  const declared = `declares ${backend.declares.join(", ") || "nothing"}`;
  return html("li", { class: "card" },
    html("h2", {}, backend.name,
      quiet(`${formatCount(tally.counts.pass)} of ${formatCount(tally.total)} pass`)),
    statusBar(tally),
    html("p", { class: "counts" },
      otherCounts(tally),
      tally.expected > 0 && html("span", {}, `${formatCount(tally.expected)} as expected`),
      tally.borrowed > 0 && html("span", {}, `${formatCount(tally.borrowed)} with borrowed kernels`),
      backend.withheld > 0 &&
        html("span", {}, `${formatCount(backend.withheld)} not given, for their format`),
      backend.outOfScope > 0 &&
        html("span", {}, `${formatCount(backend.outOfScope)} outside its scope`)),
    html("p", { class: "quiet" }, joinPresent([backend.version, backend.isa, declared, speed])));
}

function showSummary(run) {
  document.title = `Assay: ${run.verdict}`;
  const oracles = new Set(run.suites.map((suite) => suite.oracle).filter(Boolean));
  fill(byId("summary"),
    html("h1", {}, "Assay: ", html("span", { class: run.verdict }, run.verdict)),
    html("p", { class: "quiet" }, joinPresent([
      run.started.replace("T", " ").replace("Z", " UTC"),
      run.duration > 0 && `took ${formatDuration(run.duration)}`,
      run.shard && `shard ${run.shard.join("/")}`,
      ...run.machines,
      `Assay ${run.version}`,
      oracles.size > 0 && `oracle: ${[...oracles].join("; ")}`,
    ])),
    run.stale.length > 0 && html("details", { id: "stale", open: "" },
      html("summary", {}, "Stale expectations"),
      run.stale.map((entry) => html("pre", {}, entry))),
    html("ul", { id: "backends" },
      run.backends.map((backend, i) => backendCard(backend, run.overall[i]))));
}

function matrixCell(tally, click) {
  if (tally.total === 0) return html("td", { class: "quiet" }, "not given");
  const title = occurring(tally).map(([status, count]) => `${count} ${status}`).join(", ");
  return html("td", {}, html("button", { title, "aria-label": title, click },
    html("span", { class: "counts" },
      html("span", {}, `${formatCount(tally.counts.pass)}/${formatCount(tally.total)}`),
      otherCounts(tally)),
    statusBar(tally)));
}

/** The suites with the most failures come first. A click calls choose() with filters. */
function showMatrix(run, choose) {
  const trouble = (suite) => sum(suite.tallies.map((tally) => tally.unacceptable));
  const statusFor = (tallies) => tallies.some((t) => t.counts.pass + t.expected < t.total) ? NEW_OR_WRONG
    : tallies.some((t) => t.counts.pass < t.total) ? NOT_PASSING : "";
  const rows = [...run.suites].sort((a, b) => trouble(b) - trouble(a)).map(({ name, tallies }) =>
    html("tr", { "data-suite": name },
      html("th", { scope: "row" },
        html("button", { click: () => choose({ suite: name, status: statusFor(tallies) }) }, name)),
      tallies.map((tally, i) => matrixCell(tally, () =>
        choose({ suite: name, backend: run.backends[i].name, status: statusFor([tally]) })))));
  fill(byId("matrix"),
    html("thead", {}, html("tr", {}, html("th", {}, "Cases that pass"),
      run.backends.map((backend) => html("th", { scope: "col" }, backend.name)))),
    html("tbody", {}, rows));
}

function markChosenSuite(suite) {
  for (const row of byId("matrix").tBodies[0].rows) {
    row.classList.toggle("chosen", row.dataset.suite === suite);
  }
}

