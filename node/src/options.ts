// Converts option objects to the library's names and text values. The library alone parses and validates them.
import { type Address, api, call, getOutput, getText, withBuffers, writeContents, writeText } from "./abi.ts";
import type { Options, OptionValue } from "./types.ts";

function formatOptions(options: Record<string, OptionValue | Uint8Array>): [name: string, value: string][] {
  return Object.entries(options)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [
      key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
      (Array.isArray(value) ? value.join(/category|speaker/i.test(key) ? "," : " ") : String(value)).normalize(),
    ]);
}

/** @internal */
export function writeJsonOptions(options: Record<string, OptionValue>): Address {
  return writeText(JSON.stringify(Object.fromEntries(formatOptions(options))));
}

/** @internal */
export function createHandle({ inventory, weights, ...options }: Options): Address {
  const config = getOutput(api.segue_config_new);
  try {
    return withBuffers(() => {
      for (const [name, value] of formatOptions(options)) {
        call(api.segue_config_set, config, writeText(name), writeText(value));
      }
      if (inventory !== undefined) call(api.segue_config_add_inventory, config, ...writeContents(inventory));
      if (weights !== undefined) call(api.segue_config_set_weights, config, ...writeContents(weights));
      return getOutput(api.segue_new, config);
    });
  } finally {
    api.segue_config_free(config);
  }
}

/** Each option of `Segmenter`, by its name on the command line, with its description. */
export function describeOptions(): Record<string, string> {
  const entries = Array.from({ length: getOutput(api.segue_option_count) }, (_, index) => [
    getText(api.segue_option_name, index),
    getText(api.segue_option_help, index),
  ]);
  return Object.fromEntries(entries);
}
