import { SessionBrokenError, SessionStateError } from "@shell-next/core";
import { verbatim } from "@shell-next/core/internal";
import type { InterpreterProcess, PosixEnclosure } from "@shell-next/native";
import { type Notices, type Report, readNotice, readReport } from "../protocol/report.js";
import { call } from "../protocol/routines.js";
import { keepingStatus } from "../syntax/status.js";

/** Milliseconds before a silent shell is probed. Few commands last so long, and none is slowed. */
const PROBE_DELAY_MS = 200;

/** Ends the probe's reply, which has the request's id, and so is seen only if no other came. */
const PROBE_REPLY = "!";

/** Why a shell that answered the probe, and not the request before it, is given up. */
const DROPPED = "the shell dropped a request without answering it";

/** Carries one request at a time to a Bash, and sees to it that none waits for ever on a broken one. */
export class RequestChannel {
  /** The id of the last report, with which the shell marks the next command's processes. */
  lastReport = 0;
  readonly #interpreter: InterpreterProcess<PosixEnclosure>;
  readonly #probe: NodeJS.Timeout;
  /** The id of the request that has no reply yet, if any. */
  #awaited: number | undefined;

  /**
   * Makes the one timer that serves every request.
   *
   * @param interpreter - The shell.
   */
  constructor(interpreter: InterpreterProcess<PosixEnclosure>) {
    this.#interpreter = interpreter;
    this.#probe = setTimeout(() => {
      if (this.#awaited) interpreter.send(`sn_id=${this.#awaited};${call("sn_probe")}\n)\n`);
    }, PROBE_DELAY_MS).unref();
  }

  /**
   * Sends a request that ends in a report.
   *
   * @param write - Writes it, given its id.
   * @param notices - Hears what the shell says first.
   * @returns The report.
   */
  async report(write: (id: string) => string, notices: Notices): Promise<Report> {
    const request = (id: number): string => {
      // Unlike a template, `toFixed` leaves no string in V8's cache to outlive the command.
      const lines = write(id.toFixed());
      this.lastReport = id;
      return lines;
    };
    return readReport(await this.#request(request, notices));
  }

  /**
   * Runs a few builtins in the shell. The code never touches the disk, so it may hold secrets.
   *
   * @param code - A list in which only the last command may fail, or it would run the user's ERR trap.
   * @returns What it printed.
   * @throws A `SessionStateError` in the shell's own words if it failed.
   */
  async ask(code: string): Promise<string> {
    const answer = `${keepingStatus(code)};\\builtin printf ":$?]$sn_token"`;
    const body = await this.#request(
      (id) => `{ \\builtin printf "$sn_token[${id.toFixed()}:";${answer};} 1<>"$sn_replies" 2>&1\n`,
    );
    const output = body.slice(0, body.lastIndexOf(":"));
    if (body.endsWith(":0")) return output;
    throw new SessionStateError(this.explain(output));
  }

  /**
   * Makes one of the shell's messages fit for users.
   *
   * @param message - The message.
   * @returns It, without the file and the line number that each of its lines starts with.
   */
  explain(message: string): string {
    const text = message.replaceAll(`${this.#interpreter.enclosure.folder}/`, "bash/");
    return text.replace(/^bash(?:\/[^:]*)?:( ?[^:/]*\d+:)? ?/gm, "").trim();
  }

  /** Cancels the probe. */
  close(): void {
    clearTimeout(this.#probe);
  }

  /**
   * Sends a request, and a probe after it if it is slow.
   *
   * @param write - Writes it.
   * @param notices - Given for a request that ends in a report.
   * @returns The last reply's body.
   */
  #request(write: (id: number) => string, notices?: Notices): Promise<string> {
    const interpreter = this.#interpreter;
    const reply = interpreter.request(
      (id) => {
        const lines = write(id);
        this.#awaited = id;
        return lines;
      },
      (body) => {
        if (notices && readNotice(body, notices)) return true;
        this.#awaited = undefined;
        const wasDropped = body.endsWith(PROBE_REPLY);
        if (wasDropped) interpreter.abandon(new SessionBrokenError(verbatim(DROPPED)));
        return wasDropped;
      },
    );
    this.#probe.refresh();
    return reply;
  }
}
