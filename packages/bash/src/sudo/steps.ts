import { randomUUID } from "node:crypto";
import type { Enclosure, InputChannel, OutputChannel } from "@shell-next/core/platform";
import { quote } from "../syntax/quote.js";
import { settingStatus } from "../syntax/status.js";

/** How one step ended. */
export interface StepResult {
  readonly code: number;
  /** What it wrote to `TO_HOST`, one character a byte. */
  readonly text: string;
}

/** Gives a step no input, and sends what it writes to the host in place of the command's streams. */
export const TO_HOST = "</dev/null >&7 2>&7";

/** Gives a step the command's own streams. */
export const TO_COMMAND = "2>&6";

/**
 * Has the shell run lines one by one, within a single command. The command's streams stay open and
 * unread between them, and every `sudo` has the same parent, to which its ticket belongs.
 */
export class Steps {
  /** Whether the loop ended during a step, because it was stopped or never began. */
  wasInterrupted = false;
  /** Code for the start of each step, which enters the command's folder. */
  enter = "";
  readonly #mark = randomUUID();
  #lines: InputChannel | undefined;
  #replies: OutputChannel | undefined;
  #text = "";
  #closed = false;
  #ended = false;
  #wake: (() => void) | undefined;

  /**
   * Opens the two private pipes. Call `release` even if this fails.
   *
   * @param enclosure - Lends them.
   * @returns The Bash loop that serves the steps. It silences the shell's own reports and traces.
   */
  async open(enclosure: Enclosure): Promise<string> {
    this.#lines = await enclosure.openInput();
    this.#replies = await enclosure.openOutput({
      data: (data) => {
        this.#text += Buffer.from(data).toString("latin1");
        this.#wake?.();
      },
      end: () => {},
    });
    const pipes = `8<${quote(this.#lines.path)} 7>${quote(this.#replies.path)}`;
    const read = "IFS= \\builtin read -r -d '' -u 8 'sn_step[0]'";
    const run = '\\builtin eval "$sn_step&&sn_step[1]=0||sn_step[1]=\\$?"';
    const status = '"${sn_step[1]}"';
    const report = `\\builtin printf '${this.#mark}%d\\n' ${status} >&7`;
    const loop = `sn_step=('' 1);while ${read};do ${run};${report};done;${settingStatus(status)}`;
    return `{ { ${loop};} 6>&2 2>/dev/null ${pipes};}`;
  }

  /**
   * Runs one step.
   *
   * @param line - A subshell, with its redirections.
   * @param prompt - Text to watch for, and what to do each time it appears.
   * @returns Its status and what it said.
   * @throws When the loop has ended, or ends first.
   */
  async run(line: string, prompt?: { token: string; answer(): void }): Promise<StepResult> {
    if (!this.#closed) void this.#lines?.write(Buffer.from(`(${this.enter}${line.slice(1)}\0`));
    for (;;) {
      while (prompt && this.#text.includes(prompt.token)) {
        this.#text = this.#text.slice(this.#text.indexOf(prompt.token) + prompt.token.length);
        prompt.answer();
      }
      const [text, status] = this.#text.split(this.#mark) as [string, string?];
      if (status?.endsWith("\n")) {
        this.#text = "";
        return { code: Number(status), text };
      }
      this.wasInterrupted = this.#ended;
      if (this.#ended) throw new Error("The shell left the loop");
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  /** Lets the loop end after the step that it is in, and starts no other. */
  close(): void {
    this.#lines?.close();
    this.#closed = true;
  }

  /** Takes in the last replies of a loop that has ended, and frees the pipes. */
  async release(): Promise<void> {
    const [lines, replies] = [this.#lines, this.#replies];
    this.#lines = this.#replies = undefined;
    lines?.release();
    await replies?.release();
    this.#ended = true;
    this.#wake?.();
  }
}
