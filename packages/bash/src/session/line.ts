import { SessionBrokenError, SessionStateError } from "@shell-next/core";
import type { Interpreter, PosixEnclosure } from "@shell-next/native";
import type { Report } from "./memory.js";

/** Milliseconds before a silent shell is probed. Few commands last so long, and none is slowed. */
const PROBE_DELAY_MS = 200;

/** Ends the probe's reply, which has the request's id, and so is seen only if no other came. */
const PROBE_REPLY = "!";
const DROPPED = "the shell dropped a request, as it does when FUNCNEST is under 3";

/** The shell's request line, which carries one request at a time and never waits on a dead end. */
export class Line {
  readonly interpreter: Interpreter<PosixEnclosure>;
  /** The id of the last report, with which the shell marks the next command's processes. */
  lastReport = 0;
  readonly #probe: NodeJS.Timeout;
  /** The id of the request that has no reply yet, if any. */
  #awaited: number | undefined;

  /**
   * Sends nothing yet.
   *
   * @param interpreter - The shell.
   */
  constructor(interpreter: Interpreter<PosixEnclosure>) {
    this.interpreter = interpreter;
    this.#probe = setTimeout(() => {
      if (this.#awaited) interpreter.send(`sn_probe ${this.#awaited}\n)\n`);
    }, PROBE_DELAY_MS).unref();
  }

  /**
   * Sends a request that `sn_report` answers.
   *
   * @param word - Words it.
   * @returns The report.
   */
  async report(word: (id: string) => string): Promise<Report> {
    const body = await this.#request((id) => {
      // Unlike a template, `toFixed` leaves no string in V8's cache to outlive the command.
      const request = word(id.toFixed());
      this.lastReport = id;
      return request;
    });
    const [code, options, lastJob] = body.split(" ") as [string, string, string?];
    return { code: Number(code), lastJob: Number(lastJob || 0), options };
  }

  /**
   * Runs one simple command in the shell, without a fork. It never touches the disk.
   *
   * @param command - Its words, quoted.
   * @returns What it printed.
   * @throws A `SessionStateError` in the shell's own words if it failed.
   */
  async ask(command: string): Promise<string> {
    const body = await this.#request((id) => `sn_ask ${id} ${command}\n`);
    if (body.endsWith("0")) return body.slice(0, -1);
    throw new SessionStateError(this.explain(body.slice(0, -1)));
  }

  /**
   * Makes one of the shell's messages fit for users.
   *
   * @param message - The message.
   * @returns It, without the private file and line that it starts with.
   */
  explain(message: string): string {
    const [before, ...others] = message.split(this.interpreter.enclosure.folder);
    const lines = others.map((line) => line.replace(/^[^:]*:( ?[^:/]*\d+:)? ?/, ""));
    return [before, ...lines].join("").trim();
  }

  /** Cancels the probe. */
  close(): void {
    clearTimeout(this.#probe);
  }

  /**
   * Sends a request, and a probe after it if it is slow.
   *
   * @param word - Words it.
   * @returns The reply's body.
   */
  #request(word: (id: number) => string): Promise<string> {
    const { interpreter } = this;
    const reply = interpreter.request(
      (id) => {
        const request = word(id);
        this.#awaited = id;
        return request;
      },
      (body) => {
        this.#awaited = undefined;
        const wasDropped = body.endsWith(PROBE_REPLY);
        if (wasDropped) interpreter.abandon(new SessionBrokenError(DROPPED));
        return wasDropped;
      },
    );
    this.#probe.refresh();
    return reply;
  }
}
