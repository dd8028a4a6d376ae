// Keeps the site on the phone. A new version takes over only once all its files have come and match their checksums.
"use strict";

const CHECKSUMS = {{ checksums | tojson }};
const HOME = registration.scope;

const openCache = () => caches.open(`seesay ${HOME}`);
// A piece's name tells its content, so versions share the pieces that they have in common.
const keyOf = (name) => HOME + (name.startsWith("pieces/") ? name : `${name}?${encodeURIComponent(CHECKSUMS[name])}`);

async function download() {
  const cache = await openCache();
  for (const [name, checksum] of Object.entries(CHECKSUMS)) {
    if (await cache.match(keyOf(name))) continue;
    const response = await fetch(name, { cache: "reload", integrity: `sha256-${checksum}` });
    // A copy, since a browser shows no stored page that came by a redirect.
    const headers = { "Content-Type": response.headers.get("Content-Type") };
    await cache.put(keyOf(name), new Response(await response.blob(), { headers }));
  }
}

async function dropOlder() {
  const cache = await openCache();
  const wanted = Object.keys(CHECKSUMS).map(keyOf);
  for (const request of await cache.keys()) {
    if (!wanted.includes(request.url)) await cache.delete(request);
  }
}

addEventListener("install", (event) => event.waitUntil(download()));
addEventListener("activate", (event) => event.waitUntil(dropOlder()));
addEventListener("message", () => skipWaiting());
addEventListener("fetch", (event) => {
  const name = event.request.url.slice(HOME.length).split(/[?#]/)[0] || "index.html";
  if (!Object.hasOwn(CHECKSUMS, name)) return;
  event.respondWith(openCache().then(async (cache) => (await cache.match(keyOf(name))) ?? fetch(event.request)));
});
