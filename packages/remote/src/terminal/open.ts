import type { TerminalSize } from "@shell-next/core";
import { type Phrase, phrase, plainError } from "@shell-next/core/internal";
import { createMarker } from "@shell-next/native";
import { Client, type ClientCommand } from "../link/client.js";
import type { Link } from "../link/link.js";
import { RemoteInput } from "../machine/input.js";
import { TerminalOutput } from "./output.js";
import { RemoteTerminal } from "./terminal.js";
import { encodeWords, WAITER_SCRIPT, waiterArguments } from "./waiter.js";

/** Says how to start a client that runs the machine's Bash, with these arguments, in a new terminal. */
export type TerminalCommand = (bashArguments: readonly string[]) => ClientCommand;

/**
 * Has a machine's server make a terminal, through a second connection. Bash and ordinary utilities
 * cannot make one themselves.
 *
 * @param link - The main link.
 * @param folder - The private folder.
 * @param commandFor - Says how to start the client.
 * @param size - The terminal's first size.
 * @returns The terminal. Rejects in the client's words, at the latest after the link's timeout.
 */
export async function openRemoteTerminal(
  link: Link,
  folder: string,
  commandFor: TerminalCommand,
  size: TerminalSize,
): Promise<RemoteTerminal> {
  const token = createMarker();
  const words = new RemoteInput(link, folder);
  const id = link.nextId();
  let client: Client | undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    words.enqueue(encodeWords([WAITER_SCRIPT, token, size.columns, size.rows]));
    // The answer says that the FIFO has been made, so the waiter will find it.
    await link.call("folder", [folder]);
    const started = await Client.start(commandFor(waiterArguments(words.path)));
    client = started;
    started.hold();
    const output = new TerminalOutput(started, token);
    const stop = (): void => started.stop();
    // The agent sends no frame with this id. It names the helpers that serve the terminal.
    link.listen(id, { frame: stop, lost: stop });
    const failure = new Promise<never>((_, reject) => {
      const fail = (reason: Phrase): void =>
        reject(plainError(phrase`could not open a terminal: ${reason}\n${started.words}`));
      timer = setTimeout(fail, link.timeoutMs, phrase`none came in ${link.timeoutMs} ms`);
      void started.exited.then((status) => fail(phrase`the client ended with ${status}`));
    });
    const leader = await Promise.race([output.leader, failure]);
    return new RemoteTerminal({ link, id, client: started, token, words, output, leader });
  } catch (error) {
    words.release();
    link.forget(id);
    client?.stop();
    await client?.exited;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
