import {
  CommandStartupError,
  MockExpectationError,
  SessionBrokenError,
  type ShellError,
  type TerminalSize,
} from "@shell-next/core";
import {
  type CommandExit,
  type CommandObserver,
  type CommandRequest,
  type Containment,
  type DriverCommand,
  type Timer,
  toError,
} from "@shell-next/core/driver";
import { type Coroutine, startCoroutine } from "../playback/coroutine.js";
import { StepPlayer, toCrlf } from "../playback/step-player.js";
import type { MockBehavior } from "../scenario/expectation.js";
import { authenticate } from "./authentication.js";
import type { MockDriver } from "./mock-driver.js";

/** The exit code that shells report for an interrupted command: 128 plus SIGINT. */
const INTERRUPTED: number = 130;

/** The bytes that a terminal turns into an interrupt and into EOF: Ctrl-C and Ctrl-D. */
const KEYS = { interrupt: 3, eof: 4 } as const;

/** One command, played from its expectation. */
export class MockCommand implements DriverCommand {
  readonly #driver: MockDriver;
  readonly #request: CommandRequest;
  readonly #observer: CommandObserver;
  readonly #player: StepPlayer;
  #behavior: MockBehavior = {};
  #coroutine: Timer | undefined;
  #resolve: ((exit: CommandExit) => void) | undefined;
  #stopping = false;

  /**
   * Matches nothing yet.
   *
   * @param driver - The session.
   * @param request - The command.
   * @param observer - Where it reports.
   */
  constructor(driver: MockDriver, request: CommandRequest, observer: CommandObserver) {
    this.#driver = driver;
    this.#request = request;
    this.#observer = observer;
    this.#player = new StepPlayer(driver, request, observer);
  }

  /**
   * Uses up the command's expectation.
   *
   * @throws {CommandStartupError} When its folder is missing, or the scenario says it cannot start.
   * @throws {MockExpectationError} When it has no expectation, or a predicate throws.
   */
  prepare(): void {
    const { cwd, terminal } = this.#request;
    if (cwd !== undefined) this.#driver.enter(this.#player.state, cwd, CommandStartupError);
    try {
      this.#behavior = this.#driver.scenario.behaviorFor(this.#player.context);
    } catch (thrown) {
      throw this.#toScenarioError(thrown);
    }
    const { startupFailure, rawTerminal } = this.#behavior;
    if (startupFailure !== undefined) throw new CommandStartupError(startupFailure);
    this.#player.cooked = terminal !== undefined && !rawTerminal;
  }

  /**
   * Authenticates if need be, and plays the expectation.
   *
   * @returns How the command ended.
   */
  execute(): Promise<CommandExit> {
    const { elevation, background } = this.#request;
    const begin = (): void => {
      if (this.#stopping || !this.#resolve) return;
      if (elevation) this.#observer.authenticated();
      this.#start(this.#play());
      if (background) this.#observer.detached();
    };
    return new Promise((resolve) => {
      this.#resolve = resolve;
      if (!elevation) begin();
      else {
        authenticate(this.#driver, elevation, this.#behavior.privilege).then(
          begin,
          (startupError) => {
            if (!this.#stopping) this.#finish({ status: { code: null }, startupError });
          },
        );
      }
    });
  }

  /**
   * Takes input. A terminal echoes it, unless it is secret as at a password prompt.
   *
   * @param data - The bytes.
   * @param secret - Whether nothing may show them.
   * @returns How many were taken.
   */
  async write(data: Uint8Array, secret: boolean): Promise<number> {
    const { cooked, pipe } = this.#player;
    const key = cooked && data.length === 1 ? data[0] : undefined;
    if (key === KEYS.interrupt) this.#interrupt();
    else if (key === KEYS.eof) pipe.end();
    else {
      if (cooked && !secret) this.#observer.output("terminal", toCrlf(data));
      return pipe.write(data, secret);
    }
    return data.length;
  }

  /** Sends EOF. */
  closeStdin(): void {
    this.#player.pipe.end();
  }

  /**
   * Holds output back, or lets it flow.
   *
   * @param paused - Which.
   */
  setPaused(paused: boolean): void {
    this.#player.writer.setPaused(paused);
  }

  /**
   * Changes the size that the scenario's functions see.
   *
   * @param size - The new size.
   */
  resize(size: TerminalSize): void {
    this.#player.context.terminal = size;
  }

  /** Asks the command to end, which it does as its `onStop` says. */
  softStop(): void {
    this.#stopping = true;
    this.#interrupt();
  }

  /**
   * Ends the command at once.
   *
   * @returns Whether its processes count as gone.
   */
  async forceStop(): Promise<Containment> {
    this.#finish({
      status: { code: this.#behavior.onStop?.code ?? null, ...this.#behavior.status },
    });
    return this.#contain();
  }

  /** Drops whatever is left to play. */
  release(): void {
    this.#resolve = undefined;
    this.#coroutine?.cancel();
    this.#player.pipe.close();
  }

  /**
   * Plays the expectation from start to end.
   *
   * @returns The coroutine.
   */
  *#play(): Coroutine {
    const { steps, stdout = "", stderr = "", code = 0, status, success } = this.#behavior;
    const exit = { status: { code, ...status }, success };
    if (!(yield* this.#player.play(steps))) return this.#lose(exit);
    yield* this.#player.emit(stdout, "stdout");
    yield* this.#player.emit(stderr, "stderr");
    yield* this.#player.reader.finish();
    this.#finish(exit);
  }

  /** Abandons the steps for those of `onStop`, unless the command ignores the request. */
  #interrupt(): void {
    if (!this.#behavior.onStop?.ignore || !this.#coroutine) this.#start(this.#playStop());
  }

  /**
   * Plays the command's reaction to a request to end.
   *
   * @returns The coroutine.
   */
  *#playStop(): Coroutine {
    const { steps, code = INTERRUPTED, breaksSession } = this.#behavior.onStop ?? {};
    const exit = { status: { code, ...this.#behavior.status } };
    const alive = yield* this.#player.play(steps);
    const sparesShell = !this.#stopping || this.#request.background;
    const survives = sparesShell || this.#driver.capabilities.sessionSurvivalAfterInterruption;
    if (alive && survives && !breaksSession) this.#finish(exit);
    else this.#lose(exit);
  }

  /**
   * Replaces what is playing.
   *
   * @param coroutine - What to play, once the app has had its turn.
   */
  #start(coroutine: Coroutine): void {
    this.#coroutine?.cancel();
    this.#coroutine = startCoroutine(this.#player.turn, coroutine, (thrown) =>
      this.#finish({ status: { code: null }, inputError: this.#toScenarioError(thrown) }),
    );
  }

  /**
   * Ends the command, and the shell with it.
   *
   * @param exit - How the command ended.
   */
  #lose(exit: CommandExit): void {
    this.#finish({ ...exit, sessionLost: new SessionBrokenError("the scenario ended the shell") });
  }

  /**
   * Ends the command, once.
   *
   * @param exit - How.
   */
  #finish(exit: CommandExit): void {
    const resolve = this.#resolve;
    if (!resolve) return;
    this.release();
    this.#player.writer.end();
    resolve(this.#stopping ? { ...exit, containment: this.#contain() } : exit);
  }

  /**
   * Gives the scenario's verdict on a stopped command's processes.
   *
   * @returns Whether they count as gone.
   */
  #contain(): Containment {
    const { contained = true } = this.#behavior.onStop ?? {};
    this.#driver.contained &&= contained;
    return { contained };
  }

  /**
   * Makes sure that a fault in the scenario fails the test, and is not taken for the command's.
   *
   * @param thrown - A mismatch, or what one of the scenario's functions threw.
   * @returns The error.
   */
  #toScenarioError(thrown: unknown): ShellError {
    if (thrown instanceof MockExpectationError) return thrown;
    const reason = this.#driver.scenario.secrets.mask(toError(thrown).message);
    const error = new MockExpectationError(`a function in the scenario threw: ${reason}`, {
      cause: thrown,
    });
    this.#driver.scenario.mismatches.push(error);
    return error;
  }
}
