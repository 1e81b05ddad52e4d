import { CapabilityError, type Environment, type TerminalSize } from "@shell-next/core";
import type { Awaitable } from "@shell-next/core/driver";
import { phrase } from "@shell-next/core/internal";
import type { InputChannel, OutputSink } from "@shell-next/core/platform";
import type {
  FlushableOutput,
  MachineConnection,
  MachineProcess,
  PathWire,
  ProcessTable,
  Signal,
  SpawnRequest,
  Terminal,
} from "@shell-next/native";
import type { Link } from "../link/link.js";
import { openRemoteTerminal, type TerminalCommand } from "../terminal/open.js";
import type { RemoteTerminal } from "../terminal/terminal.js";
import { parseEnvironment, planEnvironment } from "./environment.js";
import { RemoteInput } from "./input.js";
import { startProcess } from "./process.js";
import { type ProcProbes, remoteProcessTable } from "./process-table.js";
import { PumpPool } from "./pump.js";
import { RemoteWire } from "./wire.js";

/** Where programs are on a machine whose launcher sets no `PATH`. */
const USUAL_PATH = "/usr/local/bin:/usr/bin:/bin";

/** Bytes of a file that go in one call, so that a heartbeat never waits long behind them. */
const FILE_BLOCK_BYTES = 262_144;

/** The values that end the agent's greeting, after the machine's variables. */
type Facts = [folder: string, setsid: string, env: string, ...ProcProbes];

/** How many of them there are. */
const FACT_COUNT: Facts["length"] = 6;

/** One session's access to another machine, through its agent. */
export class RemoteConnection implements MachineConnection {
  readonly folder: string;
  readonly environment: Environment;
  readonly processes: ProcessTable;
  readonly #link: Link;
  readonly #pool: PumpPool;
  readonly #wires = new Set<RemoteWire>();
  /** The open terminals, by their devices. */
  readonly #terminals = new Map<string | undefined, RemoteTerminal>();
  readonly #terminalCommand: TerminalCommand | undefined;
  /** The paths of two utilities, which a session's own `PATH` might not find. */
  readonly #programs: { readonly setsid: string; readonly env: string };

  /**
   * Reads the agent's greeting.
   *
   * @param link - The link.
   * @param greeting - The greeting's values.
   * @param terminalCommand - Says how to connect with a terminal, if the client can.
   */
  constructor(link: Link, greeting: readonly string[], terminalCommand?: TerminalCommand) {
    const [folder, setsid, env, ...probes] = greeting.slice(-FACT_COUNT) as Facts;
    this.folder = folder;
    this.environment = parseEnvironment(greeting.slice(0, -FACT_COUNT));
    this.processes = remoteProcessTable(link, probes);
    this.#link = link;
    this.#pool = new PumpPool(link, folder);
    this.#terminalCommand = terminalCommand;
    this.#programs = { setsid, env };
  }

  /**
   * Finds a program.
   *
   * @param name - A path, or a name to look up.
   * @param env - Its `PATH` is searched before the machine's.
   * @returns Its absolute path, if it can be run.
   */
  async findExecutable(name: string, env: Environment): Promise<string | undefined> {
    const path = [env.PATH, this.environment.PATH ?? USUAL_PATH].filter(Boolean).join(":");
    return (await this.#link.call("find", [name, path]))[0];
  }

  /**
   * Checks a path.
   *
   * @param path - The path.
   * @returns Whether it is a folder.
   */
  async isFolder(path: string): Promise<boolean> {
    return (await this.#link.call("folder", [path])).length > 0;
  }

  /**
   * Starts a program in a new OS session.
   *
   * @param request - The program.
   * @returns It, running.
   */
  async spawn(request: SpawnRequest): Promise<MachineProcess> {
    const { setsid, env } = this.#programs;
    const { exports, envArguments } = planEnvironment(this.environment, request.env);
    const terminal = this.#terminals.get(request.terminal);
    // A terminal's waiter leads an OS session already.
    const argv = [
      env,
      ...envArguments,
      ...(terminal ? [] : [setsid]),
      request.file,
      ...request.args,
    ];
    const words = [request.cwd ?? "", exports.length, ...exports, ...argv];
    const flushReplies = (): Awaitable<void>[] => [...this.#wires].map((wire) => wire.flush());
    return startProcess(this.#pool, words, flushReplies, terminal);
  }

  /**
   * Writes a new file.
   *
   * @param path - Where.
   * @param content - What it holds.
   * @returns When it is whole. Rejects in the words of `dd`, with none of it left.
   */
  async writeFile(path: string, content: Iterable<string> | Uint8Array): Promise<void> {
    this.#link.order("replace", 0, [path, ""]);
    try {
      for (const piece of content instanceof Uint8Array ? [content] : content) {
        const data = Buffer.from(piece);
        for (let start = 0; start < data.length; start += FILE_BLOCK_BYTES) {
          const block = data.subarray(start, start + FILE_BLOCK_BYTES);
          await this.#link.call("append", [path, block.length], [block]);
        }
      }
    } catch (error) {
      this.removeFile(path);
      throw error;
    }
  }

  /**
   * Removes a file, before any later order.
   *
   * @param path - The file.
   */
  removeFile(path: string): void {
    this.#link.order("remove", 0, [path]);
  }

  /**
   * Opens one interpreter's request and reply FIFOs.
   *
   * @returns The wire.
   */
  async openWire(): Promise<PathWire> {
    return new RemoteWire(this.#pool, this.#wires);
  }

  /**
   * Lends a FIFO to read from.
   *
   * @param sink - Receives the bytes.
   * @returns The channel.
   */
  openOutput(sink: OutputSink): FlushableOutput {
    return this.#pool.open(sink);
  }

  /**
   * Lends a FIFO to write to.
   *
   * @returns The channel.
   */
  openInput(): InputChannel {
    return new RemoteInput(this.#link, this.folder);
  }

  /**
   * Opens a terminal, on a connection of its own.
   *
   * @param size - Its first size.
   * @param signal - Gives up.
   * @returns The terminal.
   * @throws A `CapabilityError` if the client cannot ask for one.
   */
  async openTerminal(size: TerminalSize, signal?: AbortSignal): Promise<Terminal> {
    if (!this.#terminalCommand) {
      throw new CapabilityError(phrase`This machine's client cannot ask for a terminal`);
    }
    const terminal = await openRemoteTerminal(
      this.#link,
      this.folder,
      this.#terminalCommand,
      size,
      signal,
    );
    this.#terminals.set(terminal.path, terminal);
    terminal.onClose = () => this.#terminals.delete(terminal.path);
    return terminal;
  }

  /**
   * Sends signals, which the agent does with no fork between them.
   *
   * @param batch - The processes and signals, in order.
   * @returns The ids that may not be signalled. With the link gone, that is all of them.
   */
  signal(batch: readonly Signal[]): Promise<readonly number[]> {
    return this.#link.call("signal", batch.flat()).then(
      (refused) => refused.map(Number),
      () => batch.map(([pid]) => pid),
    );
  }

  /**
   * Has the agent end an OS session if the link ends.
   *
   * @param id - Its leader.
   */
  guard(id: number): void {
    this.#link.order("guard", 0, [id]);
  }

  /**
   * Undoes `guard`.
   *
   * @param id - The leader.
   */
  unguard(id: number): void {
    this.#link.order("unguard", 0, [id]);
  }

  /**
   * Has the agent remove its folder and end, and waits for the client.
   *
   * @returns What may have been left on the machine.
   */
  async close(): Promise<readonly Error[]> {
    const { client, loss } = this.#link;
    client.hold();
    this.#link.order("quit", 0);
    return (await client.exited) === 0 && !loss ? [] : [this.#link.loss as Error];
  }
}
