// Reading the blocks that html.cc embeds: JSON, deflated, in base64.

async function unpack(block) {
  const binary = atob(block.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = binary.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

/** What html_index.cc wrote, with each row as an object. */
async function loadRun() {
  const { strings, rows, ...run } = await unpack(document.querySelector("script.index"));
  run.rows = rows.map((row, number) => ({
    number,
    suite: strings[row[0]],
    name: strings[row[1]],
    backend: strings[row[2]],
    status: strings[row[3]],
    message: strings[row[4]],
    parameters: strings[row[5]],
    time: row[6] < 0 ? null : row[6],
    isExpected: row[7] === 1,
    ops: row[8].map((op) => strings[op]),
  }));
  return run;
}

/** A result in full, as the results file has it. */
async function loadResult(run, number) {
  const block = document.querySelectorAll("script.results")[Math.floor(number / run.resultsPerBlock)];
  return (await unpack(block))[number % run.resultsPerBlock];
}

