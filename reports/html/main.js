// Wiring the parts together.

/** The address names the open result, so a link can lead to it and Back closes it. */
function followAddress(run) {
  const dialog = byId("detail");
  const follow = () => {
    const number = Number(location.hash.match(/^#result-(\d+)$/)?.[1]);
    if (number < run.rows.length) showDetail(run, number);
    else dialog.close();
  };
  addEventListener("hashchange", follow);
  dialog.addEventListener("close", () => {
    if (!dialog.open) history.replaceState(null, "", location.pathname + location.search);
  });
  dialog.addEventListener("click", ({ offsetX, target }) => {
    if (target === dialog && offsetX < 0) dialog.close();
  });
  follow();
}

function followFilters(run) {
  let timedSuite;
  const refresh = () => {
    const filters = readFilters();
    showFindings(run, filters, choose);
    showList(run, filters);
    markChosenSuite(filters.suite);
    if (timedSuite !== filters.suite) showTimings(run, timedSuite = filters.suite);
  };
  const choose = (filters) => {
    writeFilters(filters);
    refresh();
    byId("results").scrollIntoView({ block: "nearest" });
  };
  const form = byId("filters");
  form.elements.text.addEventListener("input", refresh);
  for (const select of form.querySelectorAll("select")) select.addEventListener("change", refresh);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => choose({}));

  showMatrix(run, choose);
  offerFilters(run);
  writeFilters({ status: run.rows.some((row) => row.status !== "pass") ? NEW_OR_WRONG : "" });
  refresh();
}

async function main() {
  byId("plain").hidden = true;
  try {
    const run = await loadRun();
    showSummary(run);
    followFilters(run);
    await showLayersOfOneCase(run);
    byId("page").hidden = false;
    followAddress(run);
    // After the first frame is drawn: the measure of how soon the page is usable.
    requestAnimationFrame(() => setTimeout(() => performance.mark("ready")));
    await showSupport();
  } finally {
    byId("plain").hidden = !byId("page").hidden;
  }
}

main();
