import { PassThrough } from "node:stream";
import { SessionScript } from "@shell-next/core";
import type {
  Awaitable,
  CommandExit,
  CommandObserver,
  CommandRequest,
  Driver,
  DriverCommand,
  Transfer,
} from "@shell-next/core/driver";
import { toError } from "@shell-next/core/internal";
import { quote } from "../syntax/quote.js";
import { download } from "./download.js";
import type { TransferSide } from "./entries.js";
import { upload } from "./upload.js";

/** Bytes of a download that may wait for the host's disk before the script is held back. */
const BUFFERED_BYTES = 4_194_304;

/** Milliseconds for the script to end when the host's side has failed. It only has to remove a folder. */
const GRACE_MS = 10_000;

/** Keeps the session's locale and `PATH` from changing what the scripts do. */
const PREAMBLE = "export LC_ALL=C PATH=/usr/bin:/bin:$PATH\n";

/** A transfer as an ordinary script in the session, and the host's work beside it. */
export class TransferRun {
  /** The script. It runs in a new Bash, which has none of the session's functions or options. */
  readonly command: DriverCommand;
  readonly #side: TransferSide;
  readonly #output = new PassThrough({ highWaterMark: BUFFERED_BYTES });
  /** The same, until it has ended or has been asked to. */
  #running: DriverCommand | undefined;
  #isStopped = false;
  #hostWork: Promise<unknown> | undefined;

  /**
   * Makes the script's command.
   *
   * @param driver - The session's driver.
   * @param request - The transfer.
   * @param observer - Hears all but the copied bytes.
   */
  constructor(driver: Driver, request: CommandRequest, observer: CommandObserver) {
    const transfer = request.transfer as Transfer;
    const isUpload = transfer.direction === "upload";
    const output = this.#output;
    this.#side = isUpload
      ? upload(
          transfer,
          () => this.command,
          () => this.#isStopped,
        )
      : download(transfer, output);
    const program = `"$BASH" --norc -p -c ${quote(PREAMBLE + this.#side.script)}`;
    const text = `{ \\builtin set +vx;} 2>&-;\\builtin exec ${program} ${transfer.direction} ${this.#side.words}`;
    const script = { command: new SessionScript(text), isolated: true, stdin: isUpload };
    this.command = driver.createCommand(
      { ...request, ...script, transfer: undefined },
      {
        output: (stream, data) => {
          if (stream === "stderr") observer.output(stream, data);
          else if (output.writable && !output.write(Buffer.from(data)))
            this.command.setPaused(true);
        },
        ended(stream, end, cause) {
          if (stream === "stdout") output.end();
          observer.ended(stream, end, cause);
        },
        authenticated: () => observer.authenticated(),
        detached: observer.detached,
        lateOutput: observer.lateOutput,
      },
    );
    output.on("drain", () => this.command.setPaused(false));
  }

  /**
   * Runs the script and the host's side together.
   *
   * @returns How the script ended, or why the host's side failed.
   */
  async execute(): Promise<CommandExit> {
    this.#running = this.command;
    const running = this.command.execute();
    let failure: Error | undefined;
    const fail = (error: unknown): void => {
      failure = toError(error);
    };
    const hostWork = this.#side.run().catch((error) => {
      fail(error);
      return this.softStop(GRACE_MS);
    });
    this.#hostWork = hostWork;
    const exit = await running;
    this.#running = undefined;
    if (exit.status.code === 0 && !this.#isStopped) await hostWork;
    if (exit.status.code === 0 && !this.#isStopped) {
      this.#hostWork = this.#side.commit?.().catch(fail);
      await this.#hostWork;
    }
    return failure ? { ...exit, status: { code: 1, terminatingError: failure.message } } : exit;
  }

  /**
   * Stops both sides.
   *
   * @param graceMs - How long the script has.
   * @returns When it has been asked.
   */
  softStop(graceMs: number): Awaitable<void> {
    const running = this.#running;
    this.#running = undefined;
    this.#isStopped = true;
    this.#output.end();
    this.command.setPaused(false);
    return running?.softStop(graceMs);
  }

  /** Frees the script's command, and removes what a download has left on the host. */
  async release(): Promise<void> {
    this.#output.end();
    await this.command.release();
    await this.#hostWork;
    await this.#side.discard?.();
  }
}
