import { phrase, plainError, toError } from "@shell-next/core/internal";
import type { PosixEnclosure } from "@shell-next/native";
import search from "./strays.sh?raw";

/** Linux's default for `coredump_filter`, in which a tag sets some of the three bits above. */
const DEFAULT_FILTER = 0x33;

/** Each session's tag, from its first elevated command on. */
const searches: WeakMap<PosixEnclosure, StraySearch> = new WeakMap();

/**
 * Looks for daemons that elevated commands left. `pam_limits` erases the mark by which a session
 * knows its processes, and only a script's supervisor can put it back. So sudo is also given a tag
 * in `/proc/self/coredump_filter`, which is inherited and readable by all, in bits that only choose
 * whether core dumps hold DAX and shared huge pages. Seven values cannot prove whose a process is,
 * so one that is found is never signalled. It only keeps the session from claiming containment.
 */
export class StraySearch {
  readonly #enclosure: PosixEnclosure;
  readonly #tag: string = (DEFAULT_FILTER | ((1 + Math.floor(Math.random() * 7)) << 6)).toString(
    16,
  );
  /** Code that tags the subshell that runs it. */
  readonly tagging: string =
    `{ \\builtin printf 0x${this.#tag} >|/proc/self/coredump_filter;} 2>&-||((1));`;

  /**
   * Gives a session's search, and has its first one also run when the session ends.
   *
   * @param enclosure - The session.
   * @param since - When the command began, in milliseconds since boot.
   * @returns The search.
   */
  static of(enclosure: PosixEnclosure, since: number): StraySearch {
    const known = searches.get(enclosure);
    if (known) return known;
    const made = new StraySearch(enclosure);
    searches.set(enclosure, made);
    enclosure.lastCheck = () => made.doubts(since).catch((error) => [toError(error)]);
    return made;
  }

  /**
   * Picks the tag.
   *
   * @param enclosure - The session.
   */
  private constructor(enclosure: PosixEnclosure) {
    this.#enclosure = enclosure;
  }

  /**
   * Searches.
   *
   * @param since - The time from which processes count, in milliseconds since boot.
   * @returns Why it cannot be said that none is left, if it cannot.
   */
  async doubts(since: number): Promise<Error[]> {
    const { machine } = this.#enclosure;
    if (machine.processes.hidesOthers) {
      return [
        plainError(
          phrase`/proc hides other users' processes (hidepid), so those of an elevated command could not be checked`,
        ),
      ];
    }
    const args = ["-c", search, "sh", this.#tag, String(since)];
    const env = { PATH: `/usr/bin:/bin:${machine.environment.PATH}` };
    const child = await machine.spawn({ file: "/bin/sh", args, cwd: "/", env, piped: false });
    child.hold();
    const code = await child.exited;
    await child.kill();
    return code === 0
      ? []
      : [plainError(phrase`A daemon that an elevated command started may still be running`)];
  }
}
