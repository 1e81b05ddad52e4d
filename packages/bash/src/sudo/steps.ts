import { phrase, plainError } from "@shell-next/core/internal";
import type { InputChannel, OutputChannel } from "@shell-next/core/platform";
import type { MachineConnection } from "@shell-next/native";
import { quote } from "../syntax/quote.js";
import { settingStatus } from "../syntax/status.js";
import type { Task } from "../task/task.js";

/** How one step ended. */
export interface StepResult {
  readonly code: number;
  /** What it wrote to `TO_HOST`, one character a byte. */
  readonly text: string;
}

/** What to do while a step runs. */
export interface StepListener {
  /** Hears the process id of a step that ran `Steps.reportPid`. */
  started?(pid: number): void;
  /** Is called each time that the step writes `Steps.prompt` to `TO_HOST`. */
  prompted?(): void;
}

/** Gives a step no input, and sends what it writes to the host in place of the command's streams. */
export const TO_HOST = "</dev/null >&7 2>&7";

/** Gives a step the command's own streams. */
export const TO_COMMAND = "2>&6";

/** Keeps a helper that may outlive its step from holding the command's output or the loop's pipes. */
export const DETACHED = "2>/dev/null 6>&- 7>&- 8<&-";

/**
 * Has the shell run lines one by one, within a single command. The command's streams stay open and
 * unread between them, and every `sudo` has the same parent, to which its ticket belongs.
 */
export class Steps implements Task {
  /** Whether the loop ended during a step, because it was stopped or never began. */
  wasInterrupted = false;
  readonly #token = crypto.randomUUID();
  /** A password prompt that no other text contains. */
  readonly prompt: string = `${this.#token}?`;
  /** Code for a step's subshell that tells the host its process id. A script may have unset BASHPID. */
  readonly reportPid: string =
    `{ [[ \${BASHPID@a} == *i* ]]&&\\builtin printf '${this.#token}@%d;' "$BASHPID"||/bin/sh -c 'printf "${this.#token}@%d;" $PPID';} >&7;`;
  /** Matches a prompt, a process id or a status. */
  readonly #event = new RegExp(`${this.#token}(?:\\?|([@=])(\\d+);)`);
  readonly #machine: MachineConnection;
  #loop = "";
  #lines: InputChannel | undefined;
  #replies: OutputChannel | undefined;
  #text = "";
  #isClosed = false;
  #hasEnded = false;
  #wake: (() => void) | undefined;

  /**
   * Opens nothing until `prepare`.
   *
   * @param machine - Lends the two private pipes.
   */
  constructor(machine: MachineConnection) {
    this.#machine = machine;
  }

  /** Opens the pipes. Call `release` even if this fails. */
  async prepare(): Promise<void> {
    const machine = this.#machine;
    this.#lines = await machine.openInput();
    this.#replies = await machine.openOutput({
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
    const report = `\\builtin printf '${this.#token}=%d;' ${status} >&7`;
    const loop = `sn_step=('' 1);while ${read};do ${run};${report};done;${settingStatus(status)}`;
    this.#loop = `{ { ${loop};} 6>&2 2>/dev/null ${pipes};}`;
  }

  /**
   * Gives the Bash loop that serves the steps.
   *
   * @returns A group, which silences the shell's own reports and traces.
   */
  code(): string {
    return this.#loop;
  }

  /**
   * Runs one step.
   *
   * @param line - A subshell, with its redirections.
   * @param listener - Hears how it goes.
   * @returns Its status, and what it wrote after its last prompt.
   * @throws When the loop has ended, or ends first.
   */
  async run(line: string, listener: StepListener = {}): Promise<StepResult> {
    if (!this.#isClosed) void this.#lines?.write(Buffer.from(`${line}\0`));
    for (;;) {
      const event = this.#event.exec(this.#text);
      if (event) {
        const [whole, kind, number] = event;
        const text = this.#text.slice(0, event.index);
        this.#text = this.#text.slice(event.index + whole.length);
        if (kind === "=") return { code: Number(number), text };
        if (kind === "@") listener.started?.(Number(number));
        else listener.prompted?.();
        continue;
      }
      this.wasInterrupted = this.#hasEnded;
      if (this.#hasEnded) throw plainError(phrase`The shell left the loop`);
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  /** Lets the loop end after the step that it is in, and starts no other. */
  close(): void {
    this.#lines?.close();
    this.#isClosed = true;
  }

  /** Takes in the last replies of a loop that has ended, and frees the pipes. */
  async release(): Promise<void> {
    const [lines, replies] = [this.#lines, this.#replies];
    this.#lines = this.#replies = undefined;
    lines?.release();
    await replies?.release();
    this.#hasEnded = true;
    this.#wake?.();
  }
}
