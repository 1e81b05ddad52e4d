import { SessionBusyError, SessionReentrancyError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import type { Reason } from "../models/reason.js";
import { isInScope } from "./reentrancy.js";

/** A command or state operation that needs the shell to itself. */
export interface Claim {
  /** The command's id; null for a state operation. */
  readonly id: string | null;
  /** Whether it only copies the state, as starting a job does. Such claims always wait for each other. */
  readonly copiesState?: boolean;
  /** Takes its turn. It never throws. */
  start(): void;
  /** Gives up without having started. */
  terminate(reason: Reason): unknown;
}

/** Claims that may wait: ten times a very deep batch, so that only a runaway loop meets it. */
const MAX_QUEUED: number = 100_000;

/** The right to use the shell, and the first-in, first-out queue for it. */
export class Lease {
  holder: Claim | undefined;
  readonly #queued = new Set<Claim>();
  /** One live iterator, as a new one would first have to skip every entry deleted so far. */
  readonly #oldest: Iterator<Claim> = this.#queued.values();
  readonly #mayQueue: boolean;
  /** The command behind each stream that `readable()` has made. */
  readonly #producers = new WeakMap<object, Claim>();
  /** Whether the holder is ending and nobody is expected to wait for it. */
  #abandoned: boolean = false;

  /**
   * Starts free.
   *
   * @param mayQueue - Whether a claim may wait, rather than be refused.
   */
  constructor(mayQueue: boolean) {
    this.#mayQueue = mayQueue;
  }

  /** How many claims are waiting. */
  get queued(): number {
    return this.#queued.size;
  }

  /**
   * Refuses a claim that could not be served.
   *
   * @param copiesState - Whether the claim only copies the state.
   * @throws {SessionBusyError} When the shell is taken and the claim may not wait.
   */
  check(copiesState: boolean): void {
    if (!this.holder) return;
    const holder = verbatim(this.holder.id ? `command ${this.holder.id}` : "a state operation");
    if (isInScope(this.holder)) {
      throw new SessionReentrancyError(
        phrase`This call would wait for ${holder}, which is waiting for the callback that made it`,
      );
    }
    const isNext = this.#abandoned && this.queued === 0;
    if (!this.#mayQueue && !isNext && !(copiesState && this.holder.copiesState)) {
      throw new SessionBusyError(
        phrase`The session is running ${holder}: await it, or set concurrency to "queue"`,
      );
    }
    if (this.queued >= MAX_QUEUED)
      throw new SessionBusyError(phrase`The queue is at its limit of ${MAX_QUEUED}`);
  }

  /**
   * Notes whose output a stream is, for `checkInput`.
   *
   * @param output - The stream.
   * @param claim - The command that writes it.
   */
  addOutput(output: object, claim: Claim): void {
    this.#producers.set(output, claim);
  }

  /**
   * Refuses a command that would wait for the shell while the command ahead waits for it to read.
   *
   * @param input - Its option `input`.
   * @throws {SessionReentrancyError} When that is the output of a command that has or awaits the shell.
   */
  checkInput(input: unknown): void {
    const producer = this.#producers.get(input as object);
    if (!producer || (producer !== this.holder && !this.#queued.has(producer))) return;
    throw new SessionReentrancyError(
      phrase`The input comes from a command that needs this session too: start that one with background(), or in another session`,
    );
  }

  /**
   * Lets the next claim wait for one that is ending, since its caller has moved on without a result.
   *
   * @param claim - The claim, which may have ended already.
   */
  abandon(claim: Claim): void {
    if (this.holder === claim) this.#abandoned = true;
  }

  /**
   * Starts a claim that passed `check`, or queues it.
   *
   * @param claim - The claim.
   */
  acquire(claim: Claim): void {
    if (this.holder) {
      this.#queued.add(claim);
    } else {
      this.holder = claim;
      claim.start();
    }
  }

  /**
   * Ends a claim, whether it holds the lease, waits for it, or has already let go.
   *
   * @param claim - The claim.
   */
  release(claim: Claim): void {
    if (this.holder !== claim) {
      this.#queued.delete(claim);
      return;
    }
    this.holder = undefined;
    this.#abandoned = false;
    if (this.queued === 0) return;
    const next: Claim = this.#oldest.next().value;
    this.#queued.delete(next);
    this.acquire(next);
  }

  /**
   * Empties the queue.
   *
   * @param reason - Why those in it will never start.
   * @returns How many they were.
   */
  cancelQueued(reason: Reason): number {
    const claims = [...this.#queued];
    this.#queued.clear();
    for (const claim of claims) claim.terminate(reason);
    return claims.length;
  }
}
