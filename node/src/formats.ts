// Unspaced text and transcription files, read by the same Rust code as in the command.
import { type Address, api, getJson, withBuffers, writeContents, writeText } from "./abi.ts";
import { writeJsonOptions } from "./options.ts";
import type { OptionValue, Transcript, TranscriptUtterance } from "./types.ts";

/** @internal The symbol arrays that came from unspaced text. Their digits are joined with no separator. */
export const unspacedArrays = new WeakSet<readonly string[]>();

function parseSymbols(text: string, isUnspaced: boolean): string[] {
  const symbols = text === "" ? [] : text.split(" ");
  if (isUnspaced) unspacedArrays.add(symbols);
  return symbols;
}

/** @internal */
export function splitText(config: Address, text: string): [symbols: string[], boundaries: number[]] {
  type Result = { lines: [string, number[]][]; warnings: string[] };
  const line = text.replaceAll("\n", " ");
  const { lines, warnings } = withBuffers(() => getJson<Result>(api.segue_split_text, config, writeText(line)));
  for (const warning of warnings) console.warn(`segue: ${warning}`);
  return [parseSymbols(lines[0][0], true), lines[0][1]];
}

/**
 * Reads text, Kaldi, CTM, CHAT, ELAN, TextGrid, CSV or TSV, as the command does. `fileName` selects the format.
 *
 * The options are the command's: `chars`, `inputFormat`, `tier`, `column`, `speaker` and so on. `gold: true` reads the
 * words too, as boundaries. `symbols` lists the digraphs of unspaced text.
 */
export function readTranscript(
  contents: string | Uint8Array,
  fileName: string,
  options: Record<string, OptionValue> = {},
): Transcript {
  type Result = { utterances: (Omit<TranscriptUtterance, "symbols"> & { symbols: string })[]; warnings: string[] };
  const { utterances, warnings } = withBuffers(() =>
    getJson<Result>(
      api.segue_read_transcript,
      writeText(fileName),
      ...writeContents(contents),
      writeJsonOptions(options),
    ),
  );
  const isUnspaced = options.chars === true;
  return {
    utterances: utterances.map((item) => ({ ...item, symbols: parseSymbols(item.symbols, isUnspaced) })),
    warnings,
  };
}
