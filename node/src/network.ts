// Confusion networks, and their conversion from a CTC model's output.
import { type Address, allocate, api, getOutput, getView, withBuffers, writeArray, writeUint32s } from "./abi.ts";
import { SegueError } from "./errors.ts";
import type { Inventory } from "./inventory.ts";
import { type ConfusionNetwork, EPSILON, EPSILON_NUMBER } from "./types.ts";

const CTC_ALTERNATIVES = 5;

/** @internal Writes a `segue_network`. */
export function writeNetwork(network: ConfusionNetwork, inventory: Inventory): Address {
  const length = network.reduce((sum, slot) => sum + slot.length, 0);
  const [symbols, posteriors] = [allocate(2 * length), allocate(4 * length)];
  const slotEnds: number[] = [];
  let index = 0;
  for (const slot of network) {
    for (const [name, posterior] of slot) {
      const number = name === EPSILON || posterior === 0 ? EPSILON_NUMBER : inventory.getNumber(name);
      getView().setUint16(symbols + 2 * index, number, true);
      getView().setFloat32(posteriors + 4 * index++, posterior, true);
    }
    slotEnds.push(index);
  }
  return writeUint32s([symbols, posteriors, length, writeUint32s(slotEnds), network.length]);
}

/**
 * Converts a CTC model's output, with a slot for each run of a non-blank symbol.
 *
 * `posteriors` has a row of probabilities for each frame, `names` names its columns, and `blank` is a column. `frames`
 * has each slot's first frame, and one past its last.
 */
export function convertCtc(
  posteriors: Float32Array | readonly number[],
  names: readonly string[],
  blank = 0,
): { network: ConfusionNetwork; frames: [start: number, end: number][] } {
  const frameCount = posteriors.length / names.length;
  if (!Number.isInteger(frameCount) || names[blank] === undefined || names.length > EPSILON_NUMBER) {
    const message = `posteriors must have whole rows of ${names.length} columns (at most 65,535), and blank must be one`;
    throw new SegueError("BAD_ARGUMENT", message);
  }
  return withBuffers(() => {
    const columns = writeArray(new Uint16Array(names.map((_, index) => (index === blank ? EPSILON_NUMBER : index))));
    const outputs = [2 * CTC_ALTERNATIVES, 4 * CTC_ALTERNATIVES, 4, 8].map((size) => allocate(size * frameCount));
    const matrix = writeArray(posteriors instanceof Float32Array ? posteriors : new Float32Array(posteriors));
    const length = getOutput(api.segue_ctc_to_network, matrix, frameCount, columns, names.length, ...outputs);
    const [symbols, values, , bounds] = outputs;
    const view = getView();
    const network: [string, number][][] = [];
    const frames: [number, number][] = [];
    for (let slot = 0; slot < length; slot++) {
      network.push([]);
      for (let index = slot * CTC_ALTERNATIVES; index < (slot + 1) * CTC_ALTERNATIVES; index++) {
        const posterior = view.getFloat32(values + 4 * index, true);
        if (posterior > 0) network[slot].push([names[view.getUint16(symbols + 2 * index, true)] ?? EPSILON, posterior]);
      }
      frames.push([view.getUint32(bounds + 8 * slot, true), view.getUint32(bounds + 8 * slot + 4, true)]);
    }
    return { network, frames };
  });
}
