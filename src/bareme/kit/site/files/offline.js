// The service worker: it keeps a whole version of the site, for use without a network.
// `handout` writes SITE above this line.

const ROOT = new URL("./", location).href;
const PREFIX = `bareme ${ROOT} `; // other sites may share this origin
const CACHE = PREFIX + SITE.version;
const SLOW_NETWORK_MS = 4000;

const isPage = (address) => !address.startsWith(`${ROOT}checker/`);

/** A file under checker/ never changes, so an earlier version's copy will do. */
async function keep(cache, address) {
  const kept = isPage(address) ? null : await caches.match(address);
  const response =
    kept ?? (await fetch(address, { cache: isPage(address) ? "reload" : "default" }));
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  // A copy, since a browser refuses a page that came through a redirection.
  await cache.put(address, new Response(response.body, { headers: response.headers }));
}

async function install() {
  const cache = await caches.open(CACHE);
  await Promise.all(SITE.files.map((name) => keep(cache, ROOT + name)));
  await skipWaiting();
}

async function activate() {
  const earlier = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(earlier.map((name) => caches.delete(name)));
  await clients.claim();
}

/** A page comes from the network when it can, so that a new version shows at once. */
async function respond(request, address) {
  const kept = await caches.match(address, { cacheName: CACHE });
  if (!kept) return fetch(request);
  if (!isPage(address)) return kept;
  const fresh = fetch(request, { cache: "no-cache" }).catch(() => kept);
  const late = new Promise((resolve) => setTimeout(resolve, SLOW_NETWORK_MS, kept));
  const response = await Promise.race([fresh, late]);
  return response.status >= 500 ? kept : response;
}

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(activate()));
addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/[?#].*/, "");
  const name = address === ROOT ? "index.html" : address.slice(ROOT.length);
  if (address.startsWith(ROOT) && SITE.files.includes(name)) {
    event.respondWith(respond(event.request, ROOT + name));
  }
});
