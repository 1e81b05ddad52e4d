// Times contenders side by side. Nothing else in the benchmark reads a clock per call.
import { deepStrictEqual, fail } from "node:assert";

/** Milliseconds for one contender's turn: short, so that all of them meet the same machine. */
const TURN_MS = 40;

/** Turns for each contender. The first `warm` are thrown away, while the JIT and caches settle. */
const ROUNDS = { full: { warm: 5, kept: 50 }, quick: { warm: 1, kept: 3 } };

/** Milliseconds after which a comparison of slow contenders ends early. */
const BUDGET_MS = { full: 10_000, quick: 500 };

/** Milliseconds after which a turn has hung; the slowest call takes about ten seconds. */
const HANG_MS = 120_000;

export function summarise(samples) {
  const sorted = samples.toSorted((first, second) => first - second);
  const at = (share) => sorted[Math.ceil(share * sorted.length) - 1];
  return { value: at(0.5), p99: at(0.99), count: sorted.length, unit: "ms" };
}

async function takeTurn({ name, call, expected }) {
  const samples = [];
  const watchdog = setTimeout(() => fail(`${name} hung`), HANG_MS).unref();
  const end = performance.now() + TURN_MS;
  do {
    const start = performance.now();
    const output = await call();
    samples.push(performance.now() - start);
    deepStrictEqual(output, expected, `${name} gave ${output}, not ${expected}`);
  } while (performance.now() < end);
  clearTimeout(watchdog);
  return samples;
}

/**
 * Lets contenders `{ name, call, expected }` take turns, in an order that rotates, and checks
 * every call's output. Returns a figure for each: `{ name, value (the median), p99, count, unit }`.
 */
export async function compare(contenders, quick) {
  const mode = quick ? "quick" : "full";
  const { warm, kept } = ROUNDS[mode];
  const turns = contenders.map(() => []);
  let end;
  for (let round = 0; round < warm + kept; round++) {
    for (const position of contenders.keys()) {
      const index = (position + round) % contenders.length;
      turns[index].push(await takeTurn(contenders[index]));
    }
    // The first round may include a shell's start, so the budget runs from its end.
    end ??= performance.now() + BUDGET_MS[mode];
    if (round >= (quick ? 1 : 3) && performance.now() > end) break;
  }
  return contenders.map(({ name }, index) => {
    const dropped = Math.min(warm, Math.ceil(turns[index].length / 4));
    return { name, ...summarise(turns[index].slice(dropped).flat()) };
  });
}
