import {
  type Address,
  allocate,
  api,
  type CFunction,
  call,
  checkUint32,
  getBytes,
  getItems,
  getOutput,
  getView,
  readList,
  readUint32,
  readUint64,
  withBuffers,
  writeContents,
  writeUint32s,
} from "./abi.ts";
import { SegueError } from "./errors.ts";
import { splitText } from "./formats.ts";
import { Inventory } from "./inventory.ts";
import { writeNetwork } from "./network.ts";
import { createHandle, writeJsonOptions } from "./options.ts";
import type {
  ConfusionNetwork,
  Constraints,
  LexiconEntry,
  Options,
  Utterance,
  Word,
  WordIdentity,
  WordListOptions,
} from "./types.ts";

// From segue.h.
const WORD_SIZE = 16;
const ANSWER_COUNT_OFFSET = 12;
const WORD_KNOWN = 2;
const NO_WORD_ID = 0xffff_ffff;
const STAT_UTTERANCES = 1;
const STAT_SWEEPS_LEFT = 8;
const STAT_COMMITTED_SYMBOLS = 9;
const STAT_TAKEN = 11;

function freeHandles([segmenter, config]: [Address, Address]): void {
  api.segue_free(segmenter);
  api.segue_config_free(config);
}

const finalizer = new FinalizationRegistry(freeHandles);

/** Finds the words in utterances, and learns from each one. */
export class Segmenter implements Disposable {
  /** True for the published models, which depend on the inventory's size: call `addSymbols` with all input first. */
  readonly wantsAllSymbolsFirst: boolean;
  #address: Address;
  readonly #config: Address;
  readonly #inventory = new Inventory(() => this.#handle);
  readonly #hasIds: boolean;

  /** Takes options for a new segmenter, or a snapshot from `save` or from the command's `--save`. */
  constructor(source: Options | Uint8Array = {}) {
    this.#address =
      source instanceof Uint8Array
        ? withBuffers(() => getOutput(api.segue_load, ...writeContents(source)))
        : createHandle(source);
    this.#config = getOutput(api.segue_config_of, this.#address);
    finalizer.register(this, [this.#address, this.#config], this);
    this.wantsAllSymbolsFirst = getOutput(api.segue_config_wants_all_symbols_first, this.#config) !== 0;
    this.#hasIds = api.segue_keep_word_ids(this.#address, 0, 0) === 0;
  }

  /** Restores a snapshot. The result continues exactly as the saved segmenter would have. */
  static load(snapshot: Uint8Array | ArrayBuffer): Segmenter {
    return new Segmenter(snapshot instanceof Uint8Array ? snapshot : new Uint8Array(snapshot));
  }

  /** Segments an utterance and learns from it. A batch learner only stores it: call `sweep`, then `revise`. */
  push(utterance: Utterance, constraints?: Constraints): Word[] {
    return this.#callWithUtterance(api.segue_push, utterance, constraints);
  }

  /** Segments an utterance without learning. */
  segment(utterance: Utterance, constraints?: Constraints): Word[] {
    return this.#callWithUtterance(api.segue_segment, utterance, constraints);
  }

  /** The final answer for an earlier utterance. `number` counts pushes from 0; the rest is what was pushed. */
  revise(number: number, utterance: Utterance, constraints?: Constraints): Word[] {
    const index = BigInt(checkUint32(number, "number"));
    const revise: CFunction = (handle, ...rest) => api.segue_revise(handle, index, ...rest);
    return this.#callWithUtterance(revise, utterance, constraints);
  }

  /** Runs one of a batch learner's sweeps, and returns how many remain. */
  sweep(): number {
    return this.#getStatistic(STAT_SWEEPS_LEFT) && getOutput(api.segue_sweep, this.#handle);
  }

  /** The number of utterances learned, which is also the `number` of the next one. */
  get utteranceCount(): number {
    return this.#getStatistic(STAT_UTTERANCES);
  }

  /** Like `push`, for a recognizer's alternatives. Spans count slots, and a word's text is its best symbols. */
  pushNetwork(network: ConfusionNetwork): Word[] {
    return this.#callWithNetwork(api.segue_push_network, network);
  }

  /** Like `pushNetwork`, without learning. */
  segmentNetwork(network: ConfusionNetwork): Word[] {
    return this.#callWithNetwork(api.segue_segment_network, network);
  }

  /** Adds symbols to the inventory ahead of their use. */
  addSymbols(symbols: Utterance): void {
    const [names] = this.#split(symbols);
    for (const name of names) this.#inventory.getNumber(name, names);
  }

  /** Learns from an utterance that is given as its words. */
  teach(words: readonly Utterance[]): Word[] {
    const symbols: string[] = [];
    const boundaries = words.map((word) => {
      const names = this.#split(word)[0];
      this.addSymbols(names);
      return symbols.push(...names);
    });
    return this.push(symbols, { boundaries, segmented: true });
  }

  /** Adds a known word with a count. */
  addWord(word: Utterance, count = 1): void {
    const [symbols] = this.#split(word);
    withBuffers(() => {
      const address = this.#inventory.writeSymbols(symbols);
      call(api.segue_seed_word, this.#handle, address, symbols.length, checkUint32(count, "count"));
    });
  }

  /** Adds the words of a file, as `--known-words` does: a plain list, words with counts, or a dictionary. */
  addWordList(contents: string | Uint8Array, options: WordListOptions = {}): void {
    withBuffers(() =>
      call(api.segue_add_word_list, this.#handle, ...writeContents(contents), writeJsonOptions({ ...options })),
    );
  }

  /**
   * Adds symbols to the live utterance, and returns the words that they commit. Those are final.
   *
   * The spans of live words count from the start of the utterance, which may be endless.
   */
  feed(symbols: Utterance): Word[] {
    const [names, boundaries] = this.#split(symbols);
    withBuffers(() => {
      const address = this.#inventory.writeSymbols(names);
      let start = 0;
      for (const end of [...boundaries, names.length]) {
        if (start > 0) call(api.segue_feed_boundary, this.#handle);
        call(api.segue_feed, this.#handle, address + 2 * start, end - start);
        start = end;
      }
    });
    if (this.#getStatistic(STAT_COMMITTED_SYMBOLS) === 0) return [];
    return this.#callLive((handle, ...rest) => api.segue_take_committed(handle, allocate(8), ...rest));
  }

  /** Sets whether `feed` and `endUtterance` learn. If they do not, their words are those of `segment`. */
  setLiveLearning(learns: boolean): void {
    call(api.segue_set_live_learning, this.#handle, Number(learns));
  }

  /** Tentative words for the symbols that are not yet committed. It learns nothing. */
  partial(): Word[] {
    return this.#callLive(api.segue_partial);
  }

  /** Learns the rest of the live utterance, returns its remaining words, and starts a new utterance. */
  endUtterance(): Word[] {
    return this.#callLive(api.segue_end_utterance);
  }

  /** Drops the symbols that are not yet committed, and starts a new utterance. */
  cancelUtterance(): void {
    call(api.segue_cancel_utterance, this.#handle);
  }

  /** The learned words, most frequent first. */
  lexicon(): LexiconEntry[] {
    return readList("lexicon", this.#handle, (list, index) => this.#readEntry(api.segue_lexicon_entry, [list, index]));
  }

  /** The words that have ids, most frequent first, each with its pronunciation variants. */
  identities(): WordIdentity[] {
    return readList("identities", this.#handle, (list, index) => {
      const [id, count, flags, probability] = [allocate(4), allocate(8), allocate(4), allocate(8)];
      const length = getOutput(api.segue_identities_entry, list, index, id, count, flags);
      const variants = Array.from({ length }, (_, variant) => ({
        ...this.#readEntry(api.segue_identities_variant, [list, index, variant], [probability]),
        probability: getView().getFloat64(probability, true),
      }));
      return {
        id: readUint32(id),
        count: readUint64(count),
        isKnown: (readUint32(flags) & WORD_KNOWN) !== 0,
        variants,
      };
    });
  }

  /** A snapshot, with the same bytes as the command's `--save`. */
  save(): Uint8Array<ArrayBuffer> {
    return withBuffers(() => getBytes(...getItems(1, api.segue_save, [this.#handle])).slice());
  }

  /** Frees the segmenter now, and not when it is garbage-collected. `using` calls this. */
  free(): void {
    if (finalizer.unregister(this)) freeHandles([this.#address, this.#config]);
    this.#address = 0;
  }

  [Symbol.dispose](): void {
    this.free();
  }

  get #handle(): Address {
    if (this.#address === 0) throw new SegueError("BAD_ARGUMENT", "the segmenter has been freed");
    return this.#address;
  }

  #getStatistic(statistic: number): number {
    return getOutput(api.segue_statistic, this.#handle, statistic);
  }

  #split(utterance: Utterance): [readonly string[], readonly number[]] {
    if (Array.isArray(utterance)) return [utterance, []];
    if (typeof utterance !== "string") throw new TypeError("an utterance must be a string or an array of strings");
    // `#handle` throws if the config has been freed.
    return splitText(this.#handle && this.#config, utterance);
  }

  #callWithUtterance(cFunction: CFunction, utterance: Utterance, constraints: Constraints | undefined): Word[] {
    const [names, marked] = this.#split(utterance);
    let known = constraints?.boundaries?.map((index) => checkUint32(index, "a boundary")) ?? marked;
    if (marked.length > 0) known = [...marked, ...known].sort((left, right) => left - right);
    return withBuffers(() => {
      const symbols = this.#inventory.writeSymbols(names);
      const flags = constraints?.segmented ? 1 : 0;
      return this.#callForWords(
        cFunction,
        [writeUint32s([symbols, names.length, writeUint32s(known), known.length, flags])],
        names,
      );
    });
  }

  #callWithNetwork(cFunction: CFunction, network: ConfusionNetwork): Word[] {
    return withBuffers(() => {
      const address = writeNetwork(network, this.#inventory);
      return this.#callForWords(cFunction, [address], this.#inventory.getNames(api.segue_network_one_best, [address]));
    });
  }

  #callLive(cFunction: CFunction): Word[] {
    const names = this.#inventory.getNames(api.segue_fed, [this.#handle]);
    return withBuffers(() => this.#callForWords(cFunction, [], names, this.#getStatistic(STAT_TAKEN)));
  }

  #callForWords(cFunction: CFunction, inputs: Address[], names: readonly string[], offset = 0): Word[] {
    const address = allocate(WORD_SIZE * names.length);
    const answer = writeUint32s([address, 0, names.length, 0]);
    call(cFunction, this.#handle, ...inputs, answer);
    const count = readUint32(answer + ANSWER_COUNT_OFFSET);
    const ids = allocate(4 * count);
    if (this.#hasIds) call(api.segue_word_ids, this.#handle, ids, count, allocate(4));
    const words: Word[] = [];
    for (let index = 0; index < count; index++) {
      const view = getView();
      const word = address + WORD_SIZE * index;
      const start = view.getUint32(word, true);
      const end = view.getUint32(word + 4, true);
      const confidence = view.getFloat32(word + 8, true);
      const isKnown = (view.getUint32(word + 12, true) & WORD_KNOWN) !== 0;
      const id = this.#hasIds ? view.getUint32(ids + 4 * index, true) : NO_WORD_ID;
      words.push({
        text: this.#inventory.spellWord(names, start, end),
        start: offset + start,
        end: offset + end,
        confidence: confidence < 0 ? undefined : confidence,
        id: id === NO_WORD_ID ? undefined : id,
        isKnown,
      });
    }
    return words;
  }

  /** For a call whose outputs are symbols, then a token count, then `trailing`. */
  #readEntry(cFunction: CFunction, inputs: number[], trailing: Address[] = []): LexiconEntry {
    const count = allocate(8);
    const symbols = this.#inventory.getNames(cFunction, inputs, [count, ...trailing]);
    return { text: this.#inventory.spellWord(symbols), symbols, count: readUint64(count) };
  }
}
