/** An array of symbol names, or unspaced text, which is split as `segue segment --chars` splits it. */
export type Utterance = readonly string[] | string;

export type OptionValue = string | number | boolean | readonly (string | number)[] | undefined;

/** The command line's options, in camel case or with hyphens. `describeOptions` lists them all. */
export interface Options {
  model?: string;
  learner?: string;
  seed?: number;
  vowels?: string | readonly string[];
  pauses?: string | readonly string[];
  symbols?: string | readonly string[];
  /** For example `"16M"`. */
  memoryLimit?: string | number;
  /** The contents of an `--inventory` file. */
  inventory?: string | Uint8Array;
  /** The contents of a weights file from the trainer. */
  weights?: Uint8Array;
  [name: string]: OptionValue | Uint8Array;
}

/** What the caller knows about an utterance's words. */
export interface Constraints {
  /** The indexes of symbols that are known to start a word. */
  boundaries?: readonly number[];
  /** There are no other boundaries, so pushing the utterance teaches its words. */
  segmented?: boolean;
}

export interface Word {
  /** Its symbols, joined. */
  text: string;
  /** The index of its first symbol or slot. */
  start: number;
  /** One past the index of its last. */
  end: number;
  /** The probability that exactly this span is a word, if the learner gives one. */
  confidence: number | undefined;
  /** The id that its pronunciation variants share, with the `wordIds` option. */
  id: number | undefined;
  /** With `wordIds`: it was listed or taught, so it is not a new word. */
  isKnown: boolean;
}

export interface LexiconEntry {
  text: string;
  symbols: string[];
  /** The number of its tokens that the model holds. */
  count: number;
}

/** A word and its pronunciations. */
export interface WordIdentity {
  id: number;
  count: number;
  isKnown: boolean;
  /** The canonical form first. The probabilities sum to 1. */
  variants: (LexiconEntry & { probability: number })[];
}

/** For each slot, its alternative symbols with their posteriors. `EPSILON` stands for no symbol. */
export type ConfusionNetwork = readonly (readonly (readonly [symbol: string, posterior: number])[])[];

export const EPSILON = "<eps>";
/** @internal */
export const EPSILON_NUMBER = 65535;

export interface WordListOptions {
  /** For a file that is ambiguous. */
  format?: "symbols" | "tsv" | "dict";
  /** The input is unspaced text. */
  chars?: boolean;
  /** Multiplies each word's count. */
  count?: number;
  /** A sample of the input's symbols, to match a dictionary's letter case and stress. By default, those seen so far. */
  like?: readonly string[];
}

export interface TranscriptUtterance {
  id: string;
  symbols: string[];
  /** The known boundaries; with the `gold` option, all of them. */
  boundaries: number[];
  /** Each symbol's start and end in seconds, or empty if the file has no times. */
  times: [start: number, end: number][];
}

export interface Transcript {
  utterances: TranscriptUtterance[];
  warnings: string[];
}
