import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import type { Word } from "segue";

const ROOT = resolve(import.meta.dirname, "../..");
const directory = mkdtempSync(join(tmpdir(), "segue-"));
after(() => rmSync(directory, { recursive: true }));

export const getTemporaryPath = (name: string) => join(directory, name);
export const formatWords = (words: Word[]) => words.map((word) => word.text).join(" ");
export const sampleLines = readFileSync(join(ROOT, "examples/sample/phones.txt"), "utf8").trimEnd().split("\n");
export const corpus = sampleLines.slice(0, 400).map((line) => line.split(" "));

/** Runs the `segue` command on lines, each a string or its symbols, and returns its output lines. */
export function runCommand(args: string[], lines: (string | string[])[] = []): string[] {
  const input = lines.map((line) => `${[line].flat().join(" ")}\n`).join("");
  const program = process.env.SEGUE_COMMAND ?? join(ROOT, "target/debug/segue");
  return execFileSync(program, args, { input, encoding: "utf8" }).split("\n").slice(0, -1);
}
