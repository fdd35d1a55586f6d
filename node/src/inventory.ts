import {
  type Address,
  allocate,
  api,
  type CFunction,
  getItems,
  getOutput,
  getText,
  getView,
  withBuffers,
  writeText,
} from "./abi.ts";
import { SegueError } from "./errors.ts";
import { unspacedArrays } from "./formats.ts";
import { EPSILON, EPSILON_NUMBER } from "./types.ts";

const SYMBOL_BLANK = 8;

/** A cache of a segmenter's symbols, which are only ever added. */
export class Inventory {
  readonly #getHandle: () => Address;
  readonly #numbers = new Map<string, number>();
  readonly #names: string[] = [];
  #hasIntegerNames = false;
  /** A word's text is the concatenation of its names unless it has one of the blanks, or two of the integers. */
  readonly #blanks = new Set<string>();
  readonly #integers = new Set<string>();

  constructor(getHandle: () => Address) {
    this.#getHandle = getHandle;
  }

  /** Adds the name if it is new. `source` is the array that it is from. */
  getNumber(name: string, source?: readonly string[]): number {
    return this.#numbers.get(name) ?? this.#addSymbol(name, source !== undefined && unspacedArrays.has(source));
  }

  /** The names for a call whose output is a `segue_symbol` array, followed by `trailing`. */
  getNames(cFunction: CFunction, inputs: number[], trailing?: Address[]): string[] {
    return withBuffers(() => {
      const [address, length] = getItems(2, cFunction, inputs, trailing);
      const names: string[] = [];
      for (let index = 0; index < length; index++) {
        const number = getView().getUint16(address + 2 * index, true);
        names.push(this.#names[number] ?? this.#loadName(number));
      }
      return names;
    });
  }

  /** Writes a `segue_symbol` array. */
  writeSymbols(names: readonly string[]): Address {
    const address = allocate(2 * names.length);
    for (let index = 0; index < names.length; index++) {
      const number = this.getNumber(names[index], names);
      getView().setUint16(address + 2 * index, number, true);
    }
    return address;
  }

  /** The text of a word, as the command prints it. */
  spellWord(names: readonly string[], start = 0, end = names.length): string {
    let text = "";
    let integerCount = 0;
    let hasBlank = false;
    for (let index = start; index < end; index++) {
      const name = names[index];
      if (this.#hasIntegerNames && this.#integers.has(name)) integerCount++;
      hasBlank ||= this.#blanks.size > 0 && this.#blanks.has(name);
      if (name !== EPSILON) text += name;
    }
    return hasBlank || integerCount > 1 ? this.#joinInLibrary(names.slice(start, end)) : text;
  }

  #joinInLibrary(names: readonly string[]): string {
    const symbols = names.filter((name) => name !== EPSILON);
    unspacedArrays.add(symbols);
    const separateIntegers = Number(this.#hasIntegerNames);
    return withBuffers(() =>
      getText(api.segue_spell_word, this.#getHandle(), this.writeSymbols(symbols), symbols.length, separateIntegers),
    );
  }

  #loadName(number: number): string {
    if (number === EPSILON_NUMBER) return EPSILON;
    const name = getText(api.segue_symbol_name, this.#getHandle(), number);
    // For a loaded segmenter, only a name of several digits shows that its input was spaced.
    this.#hasIntegerNames ||= /^\d\d+$/.test(name);
    if (/^\d+$/.test(name)) this.#integers.add(name);
    if (getOutput(api.segue_symbol_flags, this.#getHandle(), number) & SYMBOL_BLANK) this.#blanks.add(name);
    this.#names[number] = name;
    return name;
  }

  #addSymbol(name: string, isUnspaced: boolean): number {
    if (typeof name !== "string") throw new TypeError(`a symbol must be a string, not ${typeof name}`);
    if (/\s/.test(name)) {
      const message = `symbol ${JSON.stringify(name.slice(0, 40))} contains white space or a byte order mark`;
      throw new SegueError("BAD_SYMBOL", `${message}: read files with readTranscript`);
    }
    const number = withBuffers(() => getOutput(api.segue_symbol_add, this.#getHandle(), writeText(name.normalize())));
    this.#hasIntegerNames ||= !isUnspaced && /^\d+$/.test(name);
    this.#numbers.set(name, number);
    this.#loadName(number);
    return number;
  }
}
