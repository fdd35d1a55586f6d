// Loads the wasm module: from the file system under Node.js, and by fetch in a browser.
const url = new URL("./segue.wasm", import.meta.url);
const bytes =
  url.protocol === "file:"
    ? process.getBuiltinModule("node:fs").readFileSync(url)
    : await (await fetch(url)).arrayBuffer();

/** @internal */
export const { instance } = await WebAssembly.instantiate(bytes);
