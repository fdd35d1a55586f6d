export { type ErrorCode, SegueError } from "./errors.ts";
export { readTranscript } from "./formats.ts";
export { convertCtc } from "./network.ts";
export { describeOptions } from "./options.ts";
export { Segmenter } from "./segmenter.ts";
export type * from "./types.ts";
export { EPSILON } from "./types.ts";
