// Learns words from a file that has one utterance a line, with white space between its symbols.
//
//     node node/examples/segment.ts examples/sample/phones.txt model=bigram save=bigram.segue
import { readFileSync, writeFileSync } from "node:fs";
import { readTranscript, Segmenter } from "segue";

const [path, ...pairs] = process.argv.slice(2);
const { save, ...options } = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s)));
const { utterances } = readTranscript(readFileSync(path), path);

using segmenter = new Segmenter(options);
// The published models depend on the size of the inventory.
if (segmenter.wantsAllSymbolsFirst) for (const { symbols } of utterances) segmenter.addSymbols(symbols);

const lines = utterances.map(({ symbols, boundaries }) => {
  const words = segmenter.push(symbols, { boundaries });
  return `${words.map((word) => word.text).join(" ")}\n`;
});
process.stdout.write(lines.join(""));
if (save) writeFileSync(save, segmenter.save());
