// The messages between the page and its worker.
import type { Word } from "../dist/index.js";

export interface Line {
  symbols: string[];
  /** The boundaries that the input itself marks. */
  boundaries: number[];
  words: Pick<Word, "start" | "end" | "confidence" | "text">[];
  /** The user has confirmed `words`. */
  isCorrect: boolean;
}

export interface Source {
  contents: string | Uint8Array;
  fileName: string;
  isUnspaced: boolean;
  digraphs: string;
  tier: string;
}

/** A new input, or the earlier lines with their corrections. */
export type Request = { source: Source } | { lines: Line[] };

export type Response =
  | { type: "progress"; fraction: number }
  | { type: "result"; lines: Line[]; model: Uint8Array<ArrayBuffer>; warnings: string[] }
  | { type: "error"; message: string };
