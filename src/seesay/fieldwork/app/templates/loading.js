// Hands the model's pieces to the worker: from the page itself, or from the site, which is then kept for offline use.
"use strict";

const part = (id) => document.getElementById(id);
const failure = (key, detail) => Object.assign(new Error(detail ?? key), { key });
const DATA = JSON.parse(part("data").textContent);
part("data").remove();

const model = (() => {
  const arrivals = DATA.pieces.map(() => {
    const arrival = {};
    return Object.assign(arrival, { element: new Promise((resolve) => (arrival.resolve = resolve)) });
  });
  let arrived = 0;
  let worker, crashed;
  let givenUp = false;

  // A phone that runs out of memory ends the page without a word. A mark that is still there tells the next load.
  function markBusy(busy) {
    try {
      const was = sessionStorage.getItem("seesay busy");
      sessionStorage.setItem("seesay busy", busy ? "yes" : "");
      return Boolean(was);
    } catch {
      return false; // the browser forbids storage
    }
  }

  async function ask(task, values, ...moved) {
    const { port1, port2 } = new MessageChannel();
    worker.postMessage({ task, ...values }, [port2, ...moved]);
    const { data } = await Promise.race([new Promise((resolve) => (port1.onmessage = resolve)), crashed]);
    port1.close();
    if (data.key) throw failure(data.key, data.detail);
    return data.result;
  }

  function takePiece() {
    const element = document.querySelector(".piece");
    element.remove();
    if (!givenUp) arrivals[arrived++].resolve(element);
  }

  async function inlinePiece(place) {
    const element = await arrivals[place].element;
    if (!element) throw failure("broken"); // the file was cut short
    const text = element.textContent;
    element.textContent = "";
    return text;
  }

  async function fetchedPiece({ address }) {
    const response = await fetch(address).catch(() => null);
    const content = response?.ok && (await response.arrayBuffer().catch(() => null));
    if (!content) throw failure("broken");
    return content;
  }

  // It goes into the cache of offline.js, so that nothing is downloaded twice.
  async function cachePiece({ address }, content) {
    if (navigator.serviceWorker?.controller) return;
    const cache = await self.caches?.open(`seesay ${new URL(".", location)}`);
    await cache?.put(address, new Response(content));
  }

  async function load(showProgress) {
    if (markBusy(true)) throw failure("no_memory");
    if (!(self.WebAssembly && self.DecompressionStream)) throw failure("old_browser");
    worker = new Worker(URL.createObjectURL(new Blob([part("worker").textContent], { type: "text/javascript" })));
    crashed = new Promise((resolve) => (worker.onerror = () => resolve({ data: { key: "old_browser" } })));
    for (const [place, piece] of DATA.pieces.entries()) {
      const content = await (DATA.isSite ? fetchedPiece(piece) : inlinePiece(place));
      await ask("store", { ...piece, size: DATA.sizes[piece.file], content });
      if (DATA.isSite) await cachePiece(piece, content).catch(() => {}); // `keep` tells of a full disk
      showProgress((0.9 * (place + 1)) / DATA.pieces.length);
    }
    await ask("start");
  }

  function look({ width, height, data }) {
    markBusy(true);
    return ask("look", { width, height, data }, data.buffer).finally(() => markBusy(false));
  }

  function giveUp(error) {
    givenUp = true;
    worker?.terminate();
    throw error.key ? error : failure("old_browser", String(error));
  }

  // Resolves when the site is whole on this phone. A newer version takes over now that this one has its pieces.
  async function keep() {
    navigator.storage?.persist?.();
    const site = await navigator.serviceWorker.register("offline.js");
    if (site.active) await site.update().catch(() => {}); // which fails without a network
    const coming = site.installing ?? site.waiting;
    while (coming?.state === "installing") await new Promise((resolve) => (coming.onstatechange = resolve));
    if (coming?.state === "redundant") throw failure("not_kept");
    coming?.postMessage("take over");
  }

  document.addEventListener("DOMContentLoaded", () => arrivals.forEach(({ resolve }) => resolve(null)));
  addEventListener("pagehide", () => markBusy(false));

  return {
    takePiece,
    keep,
    load: (showProgress) => load(showProgress).catch(giveUp).finally(() => markBusy(false)),
    look,
  };
})();
