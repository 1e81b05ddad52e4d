import { FormSearch } from "./form-search.js";
import { formsOf } from "./secret-forms.js";

/** What shells add to quote a character, and the CR that a terminal adds to a line feed. */
const QUOTING: string = "\\'\"`^%$\r";

/** A form that no shell needs to quote, or that has nothing left once quoting is ignored. */
const MATCHED_EXACTLY: RegExp = /^(?:[\w./-]+|[\\'"`^%$\r]+)$/;

/** The searches for one stretch of a list of secrets. */
interface Batch {
  readonly start: number;
  readonly end: number;
  readonly searches: readonly FormSearch[];
}

/** What has been compiled for each list, which the commands of a session share. It goes with the list. */
const COMPILED: WeakMap<readonly string[], Batch[]> = new WeakMap();

/**
 * Compiles some secrets.
 *
 * @param secrets - The secrets.
 * @returns A search for the forms that are matched exactly, and one for the rest, where there are any.
 */
function compile(secrets: readonly string[]): FormSearch[] {
  const forms = [...new Set(secrets.flatMap(formsOf))];
  const exact = forms.filter((form) => MATCHED_EXACTLY.test(form));
  const quotable = forms.filter((form) => !MATCHED_EXACTLY.test(form));
  return [
    ...(exact.length > 0 ? [new FormSearch(exact, "")] : []),
    ...(quotable.length > 0 ? [new FormSearch(quotable, QUOTING)] : []),
  ];
}

/**
 * Gets the searches for a list of secrets, and compiles those that were added since the last call.
 *
 * @param secrets - A list that only ever grows.
 * @returns Searches that together find every form of every secret.
 */
export function searchesFor(secrets: readonly string[]): FormSearch[] {
  const batches = COMPILED.get(secrets) ?? [];
  const end = secrets.length;
  let start = batches.at(-1)?.end ?? 0;
  if (start < end) {
    // Each batch stays over twice the size of the next, so there are few, and few are compiled again.
    for (let last = batches.at(-1); last; last = batches.at(-1)) {
      if (last.end - last.start > 2 * (end - start)) break;
      start = last.start;
      batches.pop();
    }
    batches.push({ start, end, searches: compile(secrets.slice(start)) });
    COMPILED.set(secrets, batches);
  }
  return batches.flatMap((batch) => batch.searches);
}
