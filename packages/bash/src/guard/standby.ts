import type { InputChannel, OutputChannel } from "@shell-next/core/platform";
import { call } from "../protocol/routines.js";
import { releasingChild } from "../runner/released-child.js";
import type { Shell } from "../session/shell.js";
import type { ShellState } from "../state/model.js";
import { parseState } from "../state/parse.js";
import { quote } from "../syntax/quote.js";

/**
 * A sleeping fork of the shell that holds its state from before a command. It costs one fork however
 * large the state is, and writes that out only if it is needed.
 */
export class Standby {
  readonly #chunks: Buffer[] = [];
  #input: InputChannel | undefined;
  #output: OutputChannel | undefined;
  #ended: Promise<unknown> | undefined;

  /**
   * Opens the fork's pipes. Call `release` even if this fails.
   *
   * @param shell - The shell that is to fork.
   * @returns The code that starts the fork.
   */
  async open(shell: Shell): Promise<string> {
    const { enclosure } = shell.interpreter;
    let end!: (error?: Error) => void;
    const ended = new Promise<Error | undefined>((resolve) => {
      end = resolve;
    });
    this.#input = await enclosure.openInput();
    this.#output = await enclosure.openOutput({
      data: (data) => this.#chunks.push(Buffer.from(data)),
      end,
    });
    this.#ended = ended;
    const pipes = `<${quote(this.#input.path)} >|${quote(this.#output.path)}`;
    return releasingChild(`(${call("sn_stand_by")}) ${pipes}`);
  }

  /**
   * Wakes the fork, which then ends.
   *
   * @returns The state, with the options that the shell has between commands.
   * @throws A `SessionStateError` if the fork has been killed, or the error that ended its pipe.
   */
  async wake(): Promise<ShellState> {
    void this.#output?.finish();
    await this.#input?.write(Buffer.from("\n"));
    const failure = await this.#ended;
    if (failure) throw failure;
    return parseState(Buffer.concat(this.#chunks));
  }

  /** Closes the fork's input, and waits until it has ended. */
  async release(): Promise<void> {
    const [input, output] = [this.#input, this.#output];
    this.#input = this.#output = undefined;
    input?.release();
    await output?.finish();
    await this.#ended;
    await output?.release();
  }
}
