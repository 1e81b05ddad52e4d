import {
  CaptureError,
  ConfigurationError,
  type Environment,
  type ShellError,
} from "@shell-next/core";
import {
  type Backend,
  type Driver,
  type DriverContext,
  type Mask,
  toError,
} from "@shell-next/core/driver";
import { Secrets } from "../scenario/secrets.js";
import { CommandLog } from "./command-log.js";
import { FORMAT_VERSION, type Reply } from "./format.js";
import { recordCommand } from "./record-command.js";

/** Bytes of input and output in one recording: far over any fixture, and small enough for one JSON text. */
const MAX_BYTES: number = 64 * 1024 * 1024;

/** What one real session did. */
interface SessionLog {
  readonly commands: CommandLog[];
  readonly state: Reply[];
}

/**
 * Compares a session's environment with the one it started from, which is not for a recording to keep.
 *
 * @param initial - The first environment.
 * @param current - The session's now.
 * @returns What was set and removed since.
 */
function findChanges(initial: Environment, current: Record<string, string>): Partial<Reply> {
  return {
    set: Object.fromEntries(
      Object.entries(current).filter(([name, value]) => initial[name] !== value),
    ),
    unset: Object.keys(initial).filter(
      (name) => initial[name] !== undefined && !Object.hasOwn(current, name),
    ),
  };
}

/**
 * Hides the secrets in a reply.
 *
 * @param reply - The reply.
 * @param mask - Hides secrets.
 * @returns What may be written.
 */
function redactReply(reply: Reply, mask: Mask): Reply {
  const { argument, value, set, error } = reply;
  const hide = (text: string | undefined): string | undefined => text && mask(text);
  return {
    ...reply,
    argument: hide(argument),
    value: hide(value),
    set: set && Object.fromEntries(Object.entries(set).map(([name, text]) => [name, hide(text)])),
    error: error && { ...error, message: hide(error.message) },
  };
}

/** Listens to every session of a real backend. */
export class Recorder {
  readonly secrets = new Secrets();
  readonly #sessions: SessionLog[] = [];
  #bytes = 0;

  /**
   * Counts data against the limit, and lets go of it once that is passed.
   *
   * @param data - Input or output.
   * @returns A copy, as Latin-1.
   */
  keep(data: Uint8Array): string {
    this.#bytes += data.length;
    return this.#bytes > MAX_BYTES ? "" : Buffer.from(data).toString("latin1");
  }

  /**
   * Wraps a backend.
   *
   * @param real - The backend.
   * @returns One that behaves the same, and is recorded.
   */
  wrap(real: Backend): Backend {
    return {
      name: real.name,
      capabilities: real.capabilities,
      settings: real.settings,
      checkCommand: (request) => real.checkCommand?.(request),
      checkVariable: (name, value) => real.checkVariable?.(name, value),
      open: (context) => this.#open(real, context),
    };
  }

  /**
   * Writes all that was heard.
   *
   * @returns JSON text.
   * @throws {ConfigurationError} When no session was opened, or a command is still running.
   * @throws {CaptureError} When there was too much input and output.
   */
  write(): string {
    if (this.#sessions.length === 0) {
      throw new ConfigurationError(
        "Nothing was recorded: open sessions with the config that recordScenario passes to its callback, and no _sessionCls",
      );
    }
    if (this.#sessions.some(({ commands }) => commands.some((log) => !log.released))) {
      throw new ConfigurationError(
        "The callback of recordScenario returned while a command was still running: await the app's end",
      );
    }
    if (this.#bytes > MAX_BYTES) {
      throw new CaptureError(
        `A recording holds at most ${MAX_BYTES} bytes of input and output, and this run had ${this.#bytes}`,
      );
    }
    const sessions = this.#sessions.map(({ commands, state }) => ({
      commands: commands.map((log) => log.write(this.secrets)),
      state: state.map((reply) => redactReply(reply, this.secrets.mask)),
    }));
    return `${JSON.stringify({ version: FORMAT_VERSION, sessions }, null, 2)}\n`;
  }

  /**
   * Opens a real session.
   *
   * @param backend - The real backend.
   * @param context - What to start from.
   * @returns A driver that behaves the same, and is recorded.
   */
  async #open(backend: Backend, context: DriverContext): Promise<Driver> {
    const session: SessionLog = { commands: [], state: [] };
    this.#sessions.push(session);
    const initial = { ...(context.inheritEnv && process.env), ...context.env };
    const note = <Value>(
      asked: Reply,
      work: Promise<Value>,
      describe?: (value: Value) => Partial<Reply>,
    ): Promise<Value> =>
      work.then(
        (value) => {
          session.state.push({ ...asked, ...describe?.(value) });
          return value;
        },
        (thrown) => {
          const { code, message } = toError(thrown) as ShellError;
          session.state.push({ ...asked, error: { code, message } });
          throw thrown;
        },
      );
    const driver = await note({ call: "open" }, backend.open(context));
    return {
      createCommand: (request, observer) => {
        const log = new CommandLog(request);
        session.commands.push(log);
        return recordCommand(driver, request, observer, log, this);
      },
      chdir: (path) => note({ call: "chdir", argument: path }, driver.chdir(path)),
      setEnv: (name, value) => note({ call: "setEnv", argument: name }, driver.setEnv(name, value)),
      getCwd: () => note({ call: "getCwd" }, driver.getCwd(), (value) => ({ value })),
      getEnv: (name) =>
        note({ call: "getEnv", argument: name }, driver.getEnv(name), (value) => ({ value })),
      getEnvironment: () =>
        note({ call: "getEnvironment" }, driver.getEnvironment(), (all) =>
          findChanges(initial, all),
        ),
      ping: () => note({ call: "ping" }, driver.ping()),
      close: (graceMs) => driver.close(graceMs),
    };
  }
}
