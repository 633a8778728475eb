// The filters, and the results and findings that they let through.

const NEW_OR_WRONG = "new or wrong";
const NOT_PASSING = "not passing";
const ROWS_AT_A_TIME = 100;
const MOST_FINDINGS = 4;

function offerFilters(run) {
  const distinct = (valuesOf) => {
    const values = new Set();
    for (const row of run.rows) for (const value of valuesOf(row)) values.add(value);
    return [...values].sort();
  };
  const choices = {
    status: [NEW_OR_WRONG, NOT_PASSING, ...distinct((row) => [row.status])],
    op: distinct((row) => row.ops),
    suite: run.suites.map((suite) => suite.name),
    backend: run.backends.map((backend) => backend.name),
  };
  for (const [name, values] of Object.entries(choices)) {
    fill(byId("filters").elements[name], html("option", { value: "" }, "all"),
      values.map((value) => html("option", { value }, value)));
  }
}

function readFilters() {
  const fields = [...byId("filters").elements].filter((field) => field.name);
  return Object.fromEntries(fields.map((field) => [field.name, field.value]));
}

function writeFilters(filters) {
  for (const field of byId("filters").elements) field.value = filters[field.name] ?? "";
}

function hasStatus(item, status) {
  if (status === NEW_OR_WRONG) return item.status !== "pass" && !item.isExpected;
  return status === NOT_PASSING ? item.status !== "pass" : item.status === status;
}

/** For a row or a group of failures. */
function isInScope(item, { suite, backend, status }) {
  return (!suite || item.suite === suite) && (!backend || item.backend === backend) &&
    (!status || hasStatus(item, status));
}

/** Wrong answers come before refusals, and those before doubts. */
function worstFirst(a, b) {
  const mildness = ({ status }) => ["unsupported", "inconclusive"].indexOf(status);
  return mildness(a) - mildness(b);
}

function filterRows(rows, filters) {
  const words = filters.text.toLowerCase().split(/\s+/).filter(Boolean);
  const textOf = (row) => row.text ??=
    `${row.suite}/${row.name} ${row.backend} ${row.parameters} ${row.message}`.toLowerCase();
  return rows.filter((row) => isInScope(row, filters) &&
    (!filters.op || row.ops.includes(filters.op)) &&
    words.every((word) => textOf(row).includes(word)));
}

function showFindings(run, filters, choose) {
  const groups = filters.text || filters.op ? []
    : run.groups.filter((group) => group.shared && isInScope(group, filters));
  const shown = groups.sort((a, b) => worstFirst(a, b) || b.count - a.count)
    .slice(0, filters.suite ? Infinity : MOST_FINDINGS);
  fill(byId("findings"),
    shown.map(({ suite, backend, status, count, total, shared }) => html("li", { class: status },
      html("button", { click: () => choose({ suite, backend, status }) },
        `${suite} on ${backend}: `, html("b", {}, `${status} in ${count} of ${total}`), `; ${shared}`))),
    groups.length > shown.length && html("li", {}, html("p", { class: "quiet" },
      `${groups.length - shown.length} more like these: choose a suite to see its own.`)));
}

function listItem(row) {
  return html("li", {}, html("button", { click: () => { location.hash = `result-${row.number}`; } },
    badge(row.status),
    html("span", { class: "name mono" }, quiet(`${row.suite}/`), row.name),
    html("span", { class: "where quiet" }, joinPresent([
      row.isExpected && "as expected", row.backend, row.time !== null && formatDuration(row.time)])),
    row.message && html("span", { class: "message quiet" }, row.message.replaceAll("\n", " · "))));
}

function showList(run, filters) {
  const rows = filterRows(run.rows, filters);
  if (filters.status === NEW_OR_WRONG) rows.sort(worstFirst);
  const list = byId("list");
  const extend = () => {
    const start = list.children.length;
    list.append(...rows.slice(start, start + ROWS_AT_A_TIME).map(listItem));
    byId("more").hidden = list.children.length >= rows.length;
  };
  fill(byId("count"), `${formatCount(rows.length)} of ${formatCount(run.rows.length)}`);
  const isAllKnown = Object.values(filters).join("") === NEW_OR_WRONG;
  fill(list, rows.length === 0 &&
    html("li", { class: "quiet" }, isAllKnown ? "Nothing is new or wrong." : "No result matches."));
  extend();
  byId("more").onclick = extend;
  byId("listing").scrollTop = 0;
}

