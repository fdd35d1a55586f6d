// Builds dist/: the wasm module, the JavaScript with its type declarations, and the single-file page.
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Plugin } from "esbuild";

const TARGET = "wasm32-unknown-unknown";
const FEATURES = "std,grammar,research,snapshot,identity,baselines,formats";

// Standard output is reserved: `npm pack` prints the archive's name there.
const childOptions = { stdio: ["ignore", 2, 2] as ["ignore", 2, 2] };

function buildWasm(): void {
  // cross-cargo installs the target if it is missing.
  const cargo = process.platform === "win32" ? "cargo" : resolve("../ffi-tests/cross-cargo");
  const targetDirectory = resolve(process.env.CARGO_TARGET_DIR ?? "../target");
  const options = `-q -p segue-capi --profile wasm --target ${TARGET} --crate-type cdylib --no-default-features`;
  const simd = `target.${TARGET}.rustflags=['-Ctarget-feature=+simd128']`;
  const extra = ["--features", FEATURES, "--config", simd, "--target-dir", targetDirectory];
  execFileSync(cargo, ["rustc", ...options.split(" "), ...extra], childOptions);
  copyFileSync(`${targetDirectory}/${TARGET}/wasm/segue.wasm`, "dist/segue.wasm");
}

/** A page opened from a file can fetch nothing, so its worker gets the wasm module as a constant. */
const inlineWasm: Plugin = {
  name: "inline-wasm",
  setup(build) {
    build.onLoad({ filter: /dist[\\/]wasm\.js$/ }, () => ({
      contents: `import bytes from "./segue.wasm";
        export const instance = new WebAssembly.Instance(new WebAssembly.Module(bytes));`,
    }));
    build.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({ contents: readFileSync(path), loader: "binary" }));
  },
};

async function buildPage(): Promise<void> {
  const { build } = await import("esbuild");
  const bundle = async (entry: string, define: Record<string, string> = {}) => {
    const result = await build({ entryPoints: [entry], bundle: true, write: false, plugins: [inlineWasm], define });
    return result.outputFiles[0].text;
  };
  const script = await bundle("page/main.ts", { WORKER_SOURCE: JSON.stringify(await bundle("page/worker.ts")) });
  const page = readFileSync("page/template.html", "utf8")
    .replace("SCRIPT_HASH", `sha256-${createHash("sha256").update(script).digest("base64")}`)
    .replace("<script></script>", () => `<script>${script}</script>`);
  writeFileSync("dist/segue.html", page);
}

process.chdir(import.meta.dirname);
// npm installs development dependencies for a git URL, but not for `npm pack` or an install from a directory.
if (!existsSync("node_modules/typescript")) {
  execSync("npm ci --ignore-scripts --include=dev --no-dry-run --no-global --prefix .", childOptions);
}
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"], childOptions);
buildWasm();
await buildPage();
