/** Selects the drivers whose programs can read input. */
export const WITH_INPUT = { sequentialInput: true, nativeStdinInteraction: true } as const;

/** Selects the drivers whose programs can be prompted and answered. */
export const WITH_PROMPTS = { ...WITH_INPUT, promptMatching: true } as const;

/** Selects the drivers that keep their session after a stop. */
export const WITH_SURVIVAL = { softStop: true, sessionSurvivalAfterInterruption: true } as const;

/** Bytes in a large transfer: many times any pipe's capacity, and quick on a slow machine. */
export const LARGE_BYTES: number = 1024 * 1024;

/** Every byte value once, which shows any decoding or newline translation on the way. */
export const ALL_BYTES: Buffer = Buffer.from(Array.from({ length: 256 }, (_, value) => value));

/** Milliseconds of a wait that is meant to run out; nothing needs to happen within it. */
export const MOMENT: number = 50;

/** Milliseconds allowed for what should be prompt. Only a faulty driver ever uses them up. */
export const AMPLE: number = 10_000;
