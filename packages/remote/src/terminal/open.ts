import type { TerminalSize } from "@shell-next/core";
import { phrase, plainError } from "@shell-next/core/internal";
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
 * @param signal - Gives up.
 * @returns The terminal. Rejects in the client's words.
 */
export async function openRemoteTerminal(
  link: Link,
  folder: string,
  commandFor: TerminalCommand,
  size: TerminalSize,
  signal?: AbortSignal,
): Promise<RemoteTerminal> {
  const token = createMarker();
  const words = new RemoteInput(link, folder);
  const id = link.nextId();
  let client: Client | undefined;
  const stop = (): void => client?.stop();
  signal?.addEventListener("abort", stop);
  try {
    words.enqueue(encodeWords([WAITER_SCRIPT, token, size.columns, size.rows]));
    // The answer says that the FIFO has been made, so the waiter will find it.
    await link.call("folder", [folder]);
    client = await Client.start(commandFor(waiterArguments(words.path)));
    client.hold();
    signal?.throwIfAborted();
    // The agent sends no frame with this id. It names the helpers that serve the terminal.
    link.listen(id, { frame: stop, lost: stop });
    const output = new TerminalOutput(client, token);
    const leader = await Promise.race([output.leader, client.exited]);
    if (typeof leader === "object")
      return new RemoteTerminal({ link, id, client, token, words, output, leader });
    throw plainError(
      phrase`could not open a terminal: the client ended with ${leader}\n${client.words}`,
    );
  } catch (error) {
    words.release();
    link.forget(id);
    stop();
    await client?.exited;
    throw error;
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}
