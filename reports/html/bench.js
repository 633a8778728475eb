// The page of `assay bench`, from what bench_page.cc wrote.

/** The first row is the header, and the first two columns are names. */
function figuresTable([header, ...rows]) {
  const cells = (tag, row) => row.map((cell, i) => html(tag, { class: i < 2 ? "" : "figure" }, cell));
  return html("div", { class: "scroll" }, html("table", {},
    html("thead", {}, html("tr", {}, cells("th", header))),
    html("tbody", {}, rows.map((row) => html("tr", {}, cells("td", row))))));
}

const benchCard = (id, title, ...children) =>
  html("section", { id, class: "card" }, html("h2", {}, title), children);

function showBench(bench) {
  document.title = `Assay benchmark: ${bench.verdict}`;
  fill(byId("summary"),
    html("h1", {}, "Assay benchmark: ", html("span", { class: bench.tone }, bench.verdict)),
    html("p", { class: "quiet" }, joinPresent([bench.date, bench.conditions])));
  const lines = bench.medians.map(([name, times]) => [name, new Map(times)]);
  fill(byId("bench"),
    bench.againstBaseline && benchCard("changes", bench.againstBaseline,
      bench.changes.length > 0 && figuresTable(bench.changes)),
    bench.remarks.length > 0 &&
      benchCard("remarks", "Remarks", bench.remarks.map((remark) => html("p", {}, remark))),
    bench.speedUps.length > 0 && benchCard("speed-ups", "Speed-ups", figuresTable(bench.speedUps)),
    lines.length > 0 &&
      benchCard("medians", "Median times of right outputs", legend(bench), dotPlot(bench, lines)),
    benchCard("times", "All benchmarks", figuresTable(bench.times)),
    bench.profiles.length > 0 && benchCard("profiles", "Profiles", bench.profiles.map(([name, steps]) =>
      html("details", {}, html("summary", {}, name), figuresTable(steps)))));
}

unpack(document.querySelector("script.bench")).then((bench) => {
  showBench(bench);
  byId("plain").hidden = true;
  byId("page").hidden = false;
});
