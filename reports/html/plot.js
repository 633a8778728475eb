// A dot plot of times on a logarithmic axis, with a color for each of `run.backends`.

const SERIES_COLORS = 5;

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

function legend(run) {
  return html("p", { class: "legend" }, run.backends.map(({ name, emulated }) =>
    html("span", {}, seriesDot(run, name), ` ${name}`, emulated && quiet(" (emulated)"))));
}
