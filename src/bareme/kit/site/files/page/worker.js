// Loads Pyodide, and passes the page's requests to bareme.kit.site.browser.requests.

const SIGALRM = 14;
const TICK_MS = 10;

const download = fetch.bind(self);
const unpacked = new Set();
let started = null;

async function fetched(address) {
  const response = await download(address);
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  return response;
}

/** A student's program gets no way to reach the network, and Pyodide none but to this site. */
function closeTheNetwork() {
  for (const name of ["WebSocket", "XMLHttpRequest", "EventSource", "WebTransport", "Worker"]) {
    delete self[name];
  }
  self.fetch = (address, options) => {
    const isOurs = new URL(address, location).origin === location.origin;
    return isOurs ? download(address, options) : Promise.reject(new TypeError("No network"));
  };
}

/**
 * Python often reads this "buffer" to see if a signal is waiting. A real one would have to be shared
 * with the page, which takes special headers. With this one, Python gets a regular SIGALRM.
 */
function timer() {
  let next = 0;
  return {
    get 0() {
      const now = Date.now();
      if (now < next && now >= next - TICK_MS) return 0;
      next = now + TICK_MS;
      return SIGALRM;
    },
    set 0(_) {},
  };
}

/** Pyodide would wait for ever on a missing file, or on a server that does not know its type. */
function compileWhateverTheType(fail) {
  const streaming = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = async (source, imports) => {
    try {
      const headers = { "Content-Type": "application/wasm" };
      return await streaming(new Response((await source).body, { headers }), imports);
    } catch (error) {
      fail(error);
      throw error;
    }
  };
}

async function start(addresses) {
  closeTheNetwork();
  const [{ loadPyodide }, runtime, lock] = await Promise.all([
    import(`${addresses.pyodide}/pyodide.js`),
    import(`${addresses.pyodide}/pyodide.asm.js`),
    fetched(`${addresses.packages}/lock.json`).then((response) => response.json()),
  ]);
  return new Promise((resolve, reject) => {
    compileWhateverTheType(reject);
    loadPyodide({
      indexURL: `${addresses.pyodide}/`,
      createPyodideModule: runtime.default,
      lockFileContents: lock,
      packageBaseUrl: `${addresses.packages}/`,
      jsglobals: {},
      env: { PYTHONHASHSEED: "0", MPLBACKEND: "agg" },
      stdout: () => {},
    }).then(resolve, reject);
  });
}

/** The Worker of bareme.kit.site.browser.worker. */
const forPython = (pyodide) => ({
  post: (json) => postMessage(JSON.parse(json)),
  tick: (isOn) => pyodide.setInterruptBuffer(isOn ? timer() : undefined),
  memory: () => pyodide._module.HEAP8.length,
});

async function install(pyodide, exercise) {
  if (unpacked.has(exercise.id)) return;
  const problems = [];
  const [course] = await Promise.all([
    fetched(exercise.course).then((response) => response.arrayBuffer()),
    pyodide.loadPackage(exercise.packages, {
      messageCallback: () => {},
      errorCallback: (message) => problems.push(message),
    }),
  ]);
  if (problems.length > 0) throw new Error(problems.join("\n"));
  pyodide.unpackArchive(course, "zip", { extractDir: "/course" });
  unpacked.add(exercise.id);
}

onmessage = async ({ data: { action, values, language, exercise, addresses } }) => {
  try {
    const pyodide = await (started ??= start(addresses));
    await install(pyodide, exercise);
    const { serve } = pyodide.pyimport("bareme.kit.site.browser.requests");
    const request = [action, "/course", exercise.id, language, JSON.stringify(values)];
    const result = serve(forPython(pyodide), ...request);
    postMessage({ event: "done", result: JSON.parse(result) });
  } catch (error) {
    const isFatal = error?.pyodide_fatal_error || error?.name === "Exit";
    postMessage({ event: isFatal ? "crashed" : "failed", error: String(error) });
  }
};
