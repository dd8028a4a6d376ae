// Runs the graphs away from the page, which stays responsive. Requests are answered in turn.
"use strict";

let files = {};
let ort, sessions;
let queue = Promise.resolve();

async function store({ file, start, size, content }) {
  if (typeof content === "string") content = fromBase64(content);
  const stream = new Response(content).body.pipeThrough(new DecompressionStream("gzip"));
  const whole = (files[file] ??= new Uint8Array(size));
  for (let reader = stream.getReader(), part; !(part = await reader.read()).done; start += part.value.length) {
    whole.set(part.value, start);
  }
}

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

async function start() {
  // In a local file, WebKit lets a worker import no blob.
  ort = await import(`data:text/javascript,${encodeURIComponent(new TextDecoder().decode(files["engine.mjs"]))}`);
  Object.assign(ort.env.wasm, { numThreads: 1, wasmBinary: files["engine.wasm"] });
  const externalData = files["graph.bin"] && [{ path: "graph.bin", data: files["graph.bin"] }];
  sessions = {
    answer: await ort.InferenceSession.create(files["answer.onnx"]),
    prepare: await ort.InferenceSession.create(files["prepare.onnx"]),
    encoder: await ort.InferenceSession.create(files["encoder.onnx"], { externalData }),
  };
  // This frees the files' memory now, and not at some later collection.
  for (const bytes of Object.values(files)) bytes.buffer.transfer?.(0);
  files = {};
}

async function look({ width, height, data }) {
  const photo = new ort.Tensor(new Uint8Array(data.buffer), [1, height, width, 4]);
  const { pixels } = await sessions.prepare.run({ photo });
  const { pooled } = await sessions.encoder.run({ pixels }, ["pooled"]);
  const { best, ...facts } = await sessions.answer.run({ pixels, pooled });
  return { best: [...best.data], ...Object.fromEntries(Object.entries(facts).map(([key, one]) => [key, one.data[0]])) };
}

// The wording that says what went wrong. The engine throws a bare number when it cannot allocate.
function causeOf(error, task) {
  if (error instanceof RangeError || typeof error === "number" || /memory|alloc|OOM/i.test(error)) return "no_memory";
  return task === "store" ? "broken" : "old_browser";
}

onmessage = ({ data, ports: [reply] }) => {
  queue = queue
    .then(() => ({ store, start, look })[data.task](data))
    .then((result) => reply.postMessage({ result }))
    .catch((error) => reply.postMessage({ key: causeOf(error, data.task), detail: String(error) }));
};
