// The Node.js counterpart of ffi-tests/bench/jobs.c, which describes the arguments and the output.
import { readFileSync } from "node:fs";
import { type ConfusionNetwork, convertCtc, readTranscript, Segmenter } from "segue";

const [job, path, snapshot, ...pairs] = process.argv.slice(2);
const contents = readFileSync(path);
const segmenter = ["segment", "save", "lexicon", "variants"].includes(job)
  ? Segmenter.load(readFileSync(snapshot))
  : new Segmenter(Object.fromEntries(pairs.map((pair) => pair.split("="))));

const splitLines = () => contents.toString().split("\n").slice(0, -1);
const splitSymbols = (text: string) => text.trim().split(" ");
const sumLengths = <T>(items: T[], convert: (item: T, index: number) => readonly unknown[]) =>
  items.reduce((sum, item, index) => sum + convert(item, index).length, 0);

function parseNetwork(line: string): ConfusionNetwork {
  const slots = line.split("]").slice(0, -1).map(splitSymbols);
  return slots.map((fields) => [1, 3, 5].map((index) => [fields[index], Number(fields[index + 1])] as const));
}

function learnLines(): number {
  const lines = splitLines();
  if (segmenter.wantsAllSymbolsFirst) for (const line of lines) segmenter.addSymbols(splitSymbols(line));
  const wordCount = sumLengths(lines, (line) => segmenter.push(splitSymbols(line)));
  let isFinal = job === "final";
  while (segmenter.sweep() > 0) isFinal = true;
  return isFinal ? sumLengths(lines, (line, index) => segmenter.revise(index, splitSymbols(line))) : wordCount;
}

function convertFrames(): number {
  const [values, names] = [new Float32Array(new Uint8Array(contents).buffer), Array.from(Array(40).keys(), String)];
  const starts = Array.from({ length: values.length / 4000 }, (_, index) => 4000 * index);
  return sumLengths(starts, (start) => convertCtc(values.subarray(start, start + 4000), names).network);
}

const jobs: Record<string, () => number> = {
  learn: learnLines,
  final: learnLines,
  ctc: convertFrames,
  read: () => readTranscript(contents, path).utterances.length,
  feed: () =>
    sumLengths(splitSymbols(splitLines()[0]), (symbol) => segmenter.feed([symbol])) + segmenter.endUtterance().length,
  network: () => sumLengths(splitLines(), (line) => segmenter.pushNetwork(parseNetwork(line))),
  teach: () => sumLengths(splitLines(), (line) => segmenter.teach(line.split(";eword").slice(0, -1).map(splitSymbols))),
  list: () => {
    segmenter.addWordList(contents, { like: ["ah"] });
    return segmenter.utteranceCount;
  },
  segment: () => sumLengths(splitLines(), (line) => segmenter.segment(splitSymbols(line))),
  save: () => segmenter.save().length,
  lexicon: () => segmenter.lexicon().length,
  variants: () => sumLengths(segmenter.identities(), ({ variants }) => variants),
};
console.log(String(jobs[job]()));
