import { type SessionCapabilities, SessionStartupError } from "@shell-next/core";
import type { Backend, DriverContext } from "@shell-next/core/driver";
import type { Timer } from "@shell-next/core/internal";
import { type Phrase, phrase } from "@shell-next/core/internal";
import type { SessionProgress } from "../matching/query.js";
import type { ScenarioState } from "../scenario/scenario-state.js";
import { readCheckpoint } from "./checkpoint.js";
import { isRemote } from "./machine.js";
import { ShellState } from "./shell-state.js";

/** What a mock session's driver shares with its commands. */
export class MockShell {
  readonly scenario: ScenarioState;
  readonly session: SessionProgress;
  readonly capabilities: SessionCapabilities;
  readonly state: ShellState;
  /** The `afterExit` steps that are still playing, which end with the session. */
  readonly lateWriters = new Set<Timer>();
  /** Whether a password has been accepted, so that none is asked for again. */
  authenticated = false;
  /** False once a command's processes could not be shown to be gone. */
  contained = true;
  readonly #missingFolders: readonly string[];

  /**
   * Starts from a checkpoint, or else from the host's folder and environment, as a real shell would.
   * On another machine it starts from `/`, with no variables. The scenario's options replace either.
   *
   * @param scenario - The scenario.
   * @param session - The session's place in it.
   * @param backend - The backend that it stands in for.
   * @param context - What the session was configured with.
   * @throws {SessionStartupError} When the first folder is missing.
   */
  constructor(
    scenario: ScenarioState,
    session: SessionProgress,
    backend: Backend,
    context: DriverContext,
  ) {
    const { capabilities } = backend;
    const inherited = isRemote(backend)
      ? { cwd: "/", env: {} }
      : { cwd: process.cwd(), env: process.env };
    const { cwd = inherited.cwd, env = inherited.env, missingFolders = [] } = scenario.options;
    const restored = readCheckpoint(context.restore);
    this.scenario = scenario;
    this.session = session;
    this.capabilities = capabilities;
    this.state = new ShellState(inherited.cwd, capabilities.caseInsensitiveEnvironment);
    this.state.cwd = this.state.resolve(cwd);
    this.#missingFolders = missingFolders.map((folder) => this.state.resolve(folder));
    if (context.inheritEnv && !restored) this.state.update(env);
    this.state.update(restored?.env ?? context.env);
    this.enter(this.state, context.cwd ?? restored?.cwd ?? ".", SessionStartupError);
  }

  /**
   * Changes the folder of a state.
   *
   * @param state - The session's state, or a command's.
   * @param path - The folder.
   * @param Failure - The kind of error for a missing one.
   * @throws {ShellError} Of that kind, when the scenario lists the folder as missing.
   */
  enter(state: ShellState, path: string, Failure: new (message: Phrase) => Error): void {
    const folder = state.resolve(path);
    const within = (missing: string): boolean =>
      folder.startsWith(missing) && /^([\\/]|$)/.test(folder.slice(missing.length));
    if (this.#missingFolders.some(within))
      throw new Failure(phrase`the folder ${this.scenario.secrets.mask(folder)} does not exist`);
    state.cwd = folder;
  }
}
