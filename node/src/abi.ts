// The calling conventions of segue.h on wasm32. A call takes its inputs, then its outputs, then an error.
import { getErrorCode, SegueError } from "./errors.ts";
import { instance } from "./wasm.ts";

export type Address = number;
type Argument = number | bigint;
export type CFunction = (...inputs: Argument[]) => number;

export const api = instance.exports as Record<`segue_${string}`, CFunction>;
const memory = instance.exports.memory as WebAssembly.Memory;
const ERROR_SIZE = 256;
const ARENA_SIZE = 1 << 16;
const INITIAL_CAPACITY = 128;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

let view = new DataView(memory.buffer);
let byteView = new Uint8Array(memory.buffer);

/** Any call may grow the memory, which detaches the earlier views. */
export function getView(): DataView {
  if (byteView.length === 0) [view, byteView] = [new DataView(memory.buffer), new Uint8Array(memory.buffer)];
  return view;
}

export function getBytes(address: Address, size?: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(memory.buffer, address, size);
}

function allocateBlock(size: number): Address {
  const address = size < 2 ** 31 ? api.segue_wasm_allocate(size) >>> 0 : 0;
  if (address === 0) throw new SegueError("OUT_OF_MEMORY", `out of memory: cannot allocate ${size} bytes`);
  return address;
}

const errorAddress = allocateBlock(ERROR_SIZE);
const arena = allocateBlock(ARENA_SIZE);
let arenaUsed = 0;
const largeBlocks: [Address, number][] = [];

/** Uninitialized memory that is valid until the enclosing `withBuffers` returns. */
export function allocate(size: number): Address {
  if (size > ARENA_SIZE - arenaUsed) {
    const address = allocateBlock(size);
    largeBlocks.push([address, size]);
    return address;
  }
  const address = arena + arenaUsed;
  arenaUsed += (size + 7) & ~7;
  return address;
}

export function withBuffers<T>(body: () => T): T {
  const usedBefore = arenaUsed;
  const blockCount = largeBlocks.length;
  try {
    return body();
  } finally {
    arenaUsed = usedBefore;
    if (largeBlocks.length > blockCount) {
      for (const [address, size] of largeBlocks.splice(blockCount)) api.segue_wasm_free(address, size);
    }
  }
}

export function readUint32(address: Address): number {
  return getView().getUint32(address, true);
}

export function readUint64(address: Address): number {
  return readUint32(address) + readUint32(address + 4) * 2 ** 32;
}

export function readText(address: Address): string {
  const bytes = getBytes(address);
  return decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
}

export function writeArray(array: ArrayBufferView): Address {
  const address = allocate(array.byteLength);
  getBytes(address).set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
  return address;
}

/** Also writes a struct, since every field of segue.h's input structs has 32 bits. */
export function writeUint32s(values: readonly number[]): Address {
  const address = allocate(4 * values.length);
  const view = getView();
  for (let index = 0; index < values.length; index++) view.setUint32(address + 4 * index, values[index], true);
  return address;
}

export function writeText(text: string): Address {
  if (text.includes("\0")) throw new SegueError("BAD_ARGUMENT", "the text contains a NUL character");
  return writeArray(encoder.encode(`${text}\0`));
}

/** The address and the size of a file's contents. */
export function writeContents(contents: string | Uint8Array): [Address, number] {
  if (typeof contents !== "string" && !(contents instanceof Uint8Array)) {
    throw new TypeError("the contents must be a string or a Uint8Array");
  }
  const bytes = typeof contents === "string" ? encoder.encode(contents) : contents;
  return [writeArray(bytes), bytes.length];
}

/** wasm would otherwise wrap or truncate the value silently. */
export function checkUint32(value: number, name: string): number {
  if (value >>> 0 !== value) {
    throw new SegueError("BAD_ARGUMENT", `${name} must be an integer from 0 to ${2 ** 32 - 1}, not ${value}`);
  }
  return value;
}

export function call(cFunction: CFunction, ...inputs: Argument[]): void {
  const status = cFunction(...inputs, errorAddress);
  if (status !== 0) throw new SegueError(getErrorCode(status), readText(api.segue_error_message(errorAddress) >>> 0));
}

/** For a call whose one output is a handle or an unsigned integer. */
export function getOutput(cFunction: CFunction, ...inputs: Argument[]): number {
  return withBuffers(() => {
    const output = writeUint32s([0, 0]);
    call(cFunction, ...inputs, output);
    return readUint64(output);
  });
}

/**
 * For a call with a variable-size output, which is valid until the enclosing `withBuffers` returns. `trailing` are the
 * arguments after that output.
 */
export function getItems(
  itemSize: number,
  cFunction: CFunction,
  inputs: Argument[],
  trailing: Address[] = [],
): [address: Address, count: number] {
  const count = writeUint32s([0]);
  let items = allocate(INITIAL_CAPACITY * itemSize);
  if (cFunction(...inputs, items, INITIAL_CAPACITY, count, ...trailing, 0) !== 0) {
    items = allocate(readUint32(count) * itemSize);
    call(cFunction, ...inputs, items, readUint32(count), count, ...trailing);
  }
  return [items, readUint32(count)];
}

export function getText(cFunction: CFunction, ...inputs: Argument[]): string {
  return withBuffers(() => readText(getItems(1, cFunction, inputs)[0]));
}

export function getJson<T>(cFunction: CFunction, ...inputs: Argument[]): T {
  const json = getOutput(cFunction, ...inputs);
  try {
    return JSON.parse(readText(json));
  } finally {
    api.segue_json_free(json);
  }
}

/** Creates a list handle for `segmenter`, maps its indexes through `readEntry`, and frees it. */
export function readList<T>(name: string, segmenter: Address, readEntry: (list: Address, index: number) => T): T[] {
  return withBuffers(() => {
    const output = allocate(4);
    const length = getOutput(api[`segue_${name}_new`], segmenter, output);
    const list = readUint32(output);
    try {
      const entries: T[] = [];
      for (let index = 0; index < length; index++) entries.push(withBuffers(() => readEntry(list, index)));
      return entries;
    } finally {
      api[`segue_${name}_free`](list);
    }
  });
}
