// Takes wait in the browser's database from the moment they end until the laptop has them on its disk.

const NO_ANSWER = 5000; // milliseconds, after which the database is given up
const unsafe = new Map(); // the takes that the database did not accept, which last only while the page is open

// Each use opens the database anew, since a phone closes that of a page in the background. Null if it fails.
function transact(work) {
  return new Promise((resolve, reject) => {
    setTimeout(reject, NO_ANSWER);
    const opening = indexedDB.open(`seesay ${location.pathname}`, 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("takes", { keyPath: "id" });
    opening.onerror = reject;
    opening.onsuccess = () => {
      try {
        const transaction = opening.result.transaction("takes", "readwrite", { durability: "strict" });
        const request = work(transaction.objectStore("takes"));
        transaction.oncomplete = () => resolve(request.result);
        transaction.onabort = reject;
      } catch (error) {
        reject(error);
      }
      opening.result.close(); // once the transaction is over
    };
  }).catch(() => null);
}

export const outbox = {
  async put(take) {
    unsafe.set(take.id, take);
    if (await transact((takes) => takes.put(take))) unsafe.delete(take.id);
  },
  remove(take) {
    unsafe.delete(take.id);
    return transact((takes) => takes.delete(take.id));
  },
  async all() {
    const stored = (await transact((takes) => takes.getAll())) ?? [];
    return [...unsafe.values(), ...stored.filter((take) => !unsafe.has(take.id))];
  },
};
addEventListener("beforeunload", (event) => unsafe.size && event.preventDefault());

// Ask the laptop until it answers. If it refuses, the error's `key` is the wording that says why.
export async function ask(method, address, key, body) {
  const headers = { "X-Speaker": key };
  if (typeof body === "string") headers["Content-Type"] = "application/json";
  const seconds = 20 + (body?.byteLength ?? 0) / 20_000; // slow Wi-Fi may still finish
  let told;
  for (;;) {
    const response = await kit.request(address, { method, headers, body }, seconds).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (response?.ok) return answer;
    if (response?.status < 500 && answer?.key !== "broke_off") {
      throw Object.assign(new Error(answer?.detail), { key: answer?.key ?? "not_allowed" });
    }
    const trouble = response?.status >= 500 ? "cannot_save" : unsafe.size ? "stay_open" : "will_retry";
    if (trouble !== told) await kit.doubt((told = trouble));
    kit.wait(trouble);
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}

// The laptop stores a take once, however often it comes. After other refusals than these, it stays for another day.
const HOPELESS = ["silent", "too_long", "not_sound", "withdrawn"];

export async function deliver(take) {
  const verdict = take.verdict ? `&verdict=${take.verdict}` : "";
  const fault = ["interrupted", "cut_off"].includes(take.fault) ? `&fault=${take.fault}` : "";
  const address = take.shown ? `takes/${take.id}?picture=${take.shown.id}${verdict}${fault}` : `consent/${take.id}`;
  try {
    await ask("PUT", address, take.key, take.wav);
  } catch (error) {
    if (HOPELESS.includes(error.key)) await outbox.remove(take);
    throw error;
  }
  await outbox.remove(take);
}
