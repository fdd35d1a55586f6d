import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

test("the manual's blocks run as one program, and print what their comments say", () => {
  const root = new URL("../..", import.meta.url);
  const blocks = readFileSync(new URL("docs/node.md", root), "utf8").matchAll(/```js\n(.*?)```/gs);
  const code = Array.from(blocks, (match) => match[1]).join("\n");
  const input = code.replace('"segue"', JSON.stringify(import.meta.resolve("segue")));
  const output = execFileSync(process.execPath, ["--input-type=module"], { input, cwd: root, encoding: "utf8" });
  const expected = Array.from(code.matchAll(/^console\.log.*; \/\/ (.*)/gm), (match) => match[1]);
  assert.notEqual(expected.length, 0);
  assert.deepEqual(
    expected.filter((line) => !output.split("\n").includes(line)),
    [],
  );
});
