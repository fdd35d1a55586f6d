// The Node.js counterpart of ffi-tests/bench/latency.c, which describes the input and the output.
import { readFileSync } from "node:fs";
import { Segmenter } from "segue";

const [path, ...pairs] = process.argv.slice(2);
const segmenter = new Segmenter(Object.fromEntries(pairs.map((pair) => pair.split("="))));
const lines = readFileSync(path, "utf8").replaceAll(" ", "").split("\n").slice(0, -1);
const corpus = lines.map((line) => [...line]);
segmenter.addSymbols(corpus.flat());

let wordCount = 0;
const times = corpus.map((utterance) => {
  const start = performance.now();
  wordCount += segmenter.push(utterance).length;
  return Math.round(1e6 * (performance.now() - start));
});
console.log([wordCount, ...times].join("\n"));
