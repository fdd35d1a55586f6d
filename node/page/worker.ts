// Runs the segmenter off the main thread. Each request trains a new model, so an undone correction has no effect.
import { readTranscript, Segmenter } from "../dist/index.js";
import type { Line, Request, Response, Source } from "./messages.ts";

const LINES_PER_PROGRESS_MESSAGE = 500;

function sendResponse(response: Response): void {
  postMessage(response);
}

function readSource({ contents, fileName, isUnspaced, digraphs, tier }: Source): [Line[], string[]] {
  const selector = /\.[ct]sv$/i.test(fileName) ? "column" : "tier";
  const symbols = isUnspaced ? digraphs.replaceAll(",", " ").trim() : "";
  const options = { chars: isUnspaced, symbols: symbols || undefined, [selector]: tier || undefined };
  const { utterances, warnings } = readTranscript(contents, fileName, options);
  if (!utterances.some(({ symbols }) => symbols.length > 0)) throw new Error("The text has no symbols.");
  return [
    utterances.map(({ symbols, boundaries }) => ({ symbols, boundaries, words: [], isCorrect: false })),
    warnings,
  ];
}

/** Learns from every line, the correct ones first, then segments the others with the final model. */
function segmentLines(lines: Line[]): Uint8Array<ArrayBuffer> {
  using segmenter = new Segmenter();
  let stepCount = 0;
  const visitLines = (isCorrect: boolean, visit: (line: Line) => void) => {
    for (const [index, line] of lines.entries()) {
      if (line.isCorrect !== isCorrect) continue;
      try {
        visit(line);
      } catch (cause) {
        throw new Error(`Line ${index + 1}: ${(cause as Error).message}`, { cause });
      }
      if (++stepCount % LINES_PER_PROGRESS_MESSAGE === 0) {
        sendResponse({ type: "progress", fraction: stepCount / (2 * lines.length) });
      }
    }
  };
  visitLines(true, (line) => {
    line.words = segmenter.push(line.symbols, { boundaries: line.words.map(({ start }) => start), segmented: true });
  });
  visitLines(false, ({ symbols, boundaries }) => segmenter.push(symbols, { boundaries }));
  visitLines(false, (line) => {
    line.words = segmenter.segment(line.symbols, { boundaries: line.boundaries });
  });
  return segmenter.save();
}

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  try {
    const [lines, warnings] = "source" in data ? readSource(data.source) : [data.lines, []];
    sendResponse({ type: "result", model: segmentLines(lines), lines, warnings });
  } catch (error) {
    // The library's messages name the command's options.
    const message = (error as Error).message.replace(/with --(tier|column)/, 'in the field "Tier or column"');
    sendResponse({ type: "error", message });
  }
});
