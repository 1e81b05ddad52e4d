import { type Check, integer, toError } from "@shell-next/core/internal";
import type { Machine, MachineConnection } from "@shell-next/native";
import { AGENT_ARGUMENTS } from "../link/agent.js";
import { Client, type ClientCommand } from "../link/client.js";
import { Link } from "../link/link.js";
import type { TerminalCommand } from "../terminal/open.js";
import { RemoteConnection } from "./connection.js";

/** Milliseconds of silence that end a link by default: long enough to ride out a short outage. */
export const DEFAULT_LINK_TIMEOUT_MS = 30_000;

/** Accepts a link timeout from a tenth of a second to a day. Without one, a dead link would hang. */
export const checkLinkTimeout: Check<number> = integer(100, 86_400_000);

/** What every kind of machine takes. */
export interface LinkOptions {
  /**
   * Milliseconds of silence after which each side gives the link up: the session is lost, and the
   * machine ends its processes. Defaults to 30,000.
   */
  readonly linkTimeout?: number;
}

/**
 * Makes a machine that is reached through a local program, without I/O.
 *
 * @param name - Says which machine, in messages.
 * @param options - The link's options.
 * @param commandFor - Says how to start the client so that it runs a command on the machine.
 * @param terminalCommandFor - The same, for a command that is to have a terminal, if the client can ask for one.
 * @returns The value for `bash({ machine })`.
 */
export function defineMachine(
  name: string,
  options: LinkOptions,
  commandFor: (argv: readonly string[]) => ClientCommand,
  terminalCommandFor?: (argv: readonly string[]) => ClientCommand,
): Machine {
  const { linkTimeout = DEFAULT_LINK_TIMEOUT_MS } = options;
  const terminalMode = terminalCommandFor !== undefined;
  const connect = async (
    markPrefix: string,
    signal?: AbortSignal,
    executable = "bash",
  ): Promise<MachineConnection> => {
    const client = await Client.start(commandFor([executable, ...AGENT_ARGUMENTS]));
    const link = new Link(client, name, linkTimeout);
    const terminalCommand: TerminalCommand | undefined =
      terminalCommandFor && ((args) => terminalCommandFor([executable, ...args]));
    const abort = (): void => link.fail(`${toError(signal?.reason).message}\n${client.words}`);
    signal?.addEventListener("abort", abort);
    client.hold();
    try {
      signal?.throwIfAborted();
      return new RemoteConnection(link, await link.greet(markPrefix), terminalCommand);
    } catch (error) {
      client.stop();
      await client.exited;
      throw error;
    } finally {
      client.letGo();
      signal?.removeEventListener("abort", abort);
    }
  };
  return Object.freeze({
    name,
    capabilities: Object.freeze({ terminalMode, terminalBackgroundJobs: terminalMode }),
    connect,
  });
}
