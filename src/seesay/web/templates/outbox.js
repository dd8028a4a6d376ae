// Takes wait in the browser's database from the moment they end until the laptop has them on its disk.

const opened = new Promise((resolve, reject) => {
  const request = indexedDB.open(`seesay ${location.pathname}`, 1);
  request.onupgradeneeded = () => request.result.createObjectStore("takes", { keyPath: "id" });
  request.onsuccess = () => resolve(request.result);
  request.onerror = reject;
});

// Without a database, as when the phone is full, a take is still sent. It only does not outlast a reload.
function transact(work) {
  const done = opened.then((database) => new Promise((resolve, reject) => {
    const transaction = database.transaction("takes", "readwrite", { durability: "strict" });
    const request = work(transaction.objectStore("takes"));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = reject;
  }));
  return done.catch(() => null);
}

export const outbox = {
  put: (take) => transact((takes) => takes.put(take)),
  remove: (take) => transact((takes) => takes.delete(take.id)),
  all: async () => (await transact((takes) => takes.getAll())) ?? [],
};

// Ask the laptop until it answers. If it refuses, the error's `key` is the wording that says why.
export async function ask(method, address, key, body) {
  const headers = { "X-Speaker": key };
  if (typeof body === "string") headers["Content-Type"] = "application/json";
  const seconds = 20 + (body?.byteLength ?? 0) / 20_000; // slow Wi-Fi may still finish
  let told;
  for (;;) {
    const response = await kit.request(address, { method, headers, body }, seconds).catch(() => null);
    if (response && response.status < 500) {
      const answer = await response.json().catch(() => null);
      if (response.ok) return answer;
      throw Object.assign(new Error(answer?.detail), { key: answer?.key ?? "not_allowed" });
    }
    const trouble = response ? "cannot_save" : "will_retry";
    if (trouble !== told) await kit.doubt((told = trouble));
    kit.wait(trouble);
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}

// The laptop stores a take once, however often it comes. After other refusals than these, it stays for another day.
const HOPELESS = ["silent", "too_long", "not_sound", "withdrawn"];

export async function deliver(take) {
  const verdict = take.verdict ? `&verdict=${take.verdict}` : "";
  const address = take.shown ? `takes/${take.id}?picture=${take.shown.id}${verdict}` : `consent/${take.id}`;
  try {
    await ask("PUT", address, take.key, take.wav);
  } catch (error) {
    if (HOPELESS.includes(error.key)) await outbox.remove(take);
    throw error;
  }
  await outbox.remove(take);
}
