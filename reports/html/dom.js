// Building elements and formatting numbers. Text from a run enters the page only through fill(),
// as text nodes, so it is never parsed as markup.

const byId = (id) => document.getElementById(id);

/** Spells out the characters that would be invisible, or would reorder their neighbours. */
function visible(text) {
  return String(text).replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, (character) => {
    const code = character.codePointAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u{${code}}`;
  });
}

/** Replaces the children of `element`. Lists are flattened, and what is absent is left out. */
function fill(element, ...children) {
  const present = children.flat(Infinity).filter((child) => child || child === 0);
  element.replaceChildren(...present.map((child) => child instanceof Node ? child : visible(child)));
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const quiet = (...children) => html("span", { class: "quiet" }, children);
const badge = (status) => html("span", { class: `badge ${status}` }, status);
const joinPresent = (parts) => parts.filter(Boolean).join(" · ");

/** Each of `entries` is a name and a value. */
function pairs(entries) {
  return html("dl", { class: "pairs" }, entries.map(([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", { class: "mono" }, value))));
}

const formatCount = new Intl.NumberFormat("en").format;

function formatNumber(number) {
  const rounded = Number(number.toPrecision(3));
  return rounded !== 0 && (rounded < 1e-3 || rounded >= 1e6) ? rounded.toExponential() : `${rounded}`;
}

function formatDuration(nanoseconds) {
  let amount = nanoseconds;
  for (const unit of ["ns", "µs", "ms"]) {
    if (amount < 999.5) return `${formatNumber(amount)} ${unit}`;
    amount /= 1000;
  }
  return `${formatNumber(amount)} s`;
}

