// The panel that shows one result in full.

function commandSection(title, command) {
  const text = html("pre", {}, command);
  const copy = async ({ target }) => {
    // Where the clipboard is closed to the page, the selection leaves the user one key to press.
    getSelection().selectAllChildren(text);
    await navigator.clipboard?.writeText(command).then(() => fill(target, "Copied"), () => {});
  };
  return [
    html("h3", {}, title),
    html("div", { class: "command" }, text, html("button", { class: "button", click: copy }, "Copy")),
  ];
}

function caseSection(run, result) {
  const oracle = run.suites.find((suite) => suite.name === result.suite).oracle;
  const lacksEvidence = !result.graph &&
    result.outputs.some((output) => output.differing > 0 && !output.worst_elements);
  return html("section", {},
    result.message && html("pre", { class: "message" }, result.message),
    "warning" in result && html("p", {}, `Warning: ${result.warning}.`),
    "expected" in result && html("p", {}, `The expectations file lists this. ${result.expected}`),
    result.parameters && pairs(Object.entries(result.parameters)),
    html("p", { class: "quiet" }, joinPresent([
      result.ops?.join(", "),
      result.time_ns !== null && formatDuration(result.time_ns),
      result.fallback_nodes > 0 && `borrowed nodes: ${result.fallback_nodes}`,
      result.rule && `${result.rule} allowance`,
      result.layers_judged > 0 && `layers judged: ${result.layers_judged}`,
      result.perturbed_runs > 0 && `perturbed runs: ${result.perturbed_runs}`,
      oracle && `oracle: ${oracle}`,
    ])),
    lacksEvidence && html("p", {},
      "To keep the page small, this result's elements, map and graph are only in the results file."));
}

async function showDetail(run, number) {
  const result = await loadResult(run, number);
  const dialog = byId("detail");
  fill(dialog,
    html("header", {},
      html("div", {}, badge(result.status), quiet(` ${result.suite} on ${result.backend}`),
        html("h2", { id: "detail-title" }, result.case)),
      html("button", { class: "button", click: () => dialog.close() }, "Close")),
    caseSection(run, result),
    result.layer_output && outputSection(run, result.layer_output, "The first wrong layer's output"),
    result.outputs.filter((output) => output.name !== result.layer_output?.name)
      .map((output) => outputSection(run, output, "Output")),
    result.layers && layersSection(result),
    result.rerun && html("section", {}, commandSection("Run it again", result.rerun),
      result.explain && commandSection("Find the node at fault", result.explain)),
    result.graph && graphSection(result));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

