/** The statuses of segue.h, in order from 1. */
const CODES = [
  "BAD_ARGUMENT",
  "BAD_CONFIG",
  "BAD_SYMBOL",
  "TOO_LONG",
  "BAD_GRAMMAR",
  "OUT_OF_MEMORY",
  "MEMORY_LIMIT",
  "BAD_SNAPSHOT",
  "BUFFER_TOO_SMALL",
  "INTERNAL",
] as const;

export type ErrorCode = (typeof CODES)[number];

/** A failed call. The message names the cause, and the call has learned nothing. */
export class SegueError extends Error {
  override readonly name = "SegueError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** @internal */
export function getErrorCode(status: number): ErrorCode {
  return CODES[status - 1] ?? "INTERNAL";
}
