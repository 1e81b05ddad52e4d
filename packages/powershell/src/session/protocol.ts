import { type Environment, SessionProtocolError, SessionStateError } from "@shell-next/core";
import type { Interpreter } from "@shell-next/native";

/** Ends each field of a request, and separates those of a reply. No argument or value can hold it. */
const SEPARATOR: string = "\0";

/** The host's answer: `refused` leaves the session as it was, and `failed` may not. */
export type Reply = readonly [
  verdict: "ok" | "exited" | "stopped" | "refused" | "failed",
  ...fields: string[],
];

/**
 * Sends the host a request.
 *
 * @param interpreter - The host's process.
 * @param fields - A verb, then its fields.
 * @param sent - Is told the request's id, by which it can be stopped.
 * @param started - Is told the process id of a job that the request has started.
 * @returns The last reply.
 */
export async function ask(
  interpreter: Interpreter,
  fields: readonly string[],
  sent?: (id: number) => void,
  started?: (pid: number) => void,
): Promise<Reply> {
  const reply = await interpreter.request(
    (id) => {
      sent?.(id);
      return [fields.length + 1, id, ...fields, ""].join(SEPARATOR);
    },
    started &&
      ((body) => {
        const [verdict, pid] = body.split(SEPARATOR);
        if (verdict === "started") started(Number(pid));
        return verdict === "started";
      }),
  );
  return reply.split(SEPARATOR) as unknown as Reply;
}

/**
 * Asks the host about its state, or changes that.
 *
 * @param interpreter - The host's process.
 * @param fields - A verb, then its fields.
 * @returns The fields of the reply.
 * @throws {SessionStateError} When the host declined, and a `SessionProtocolError` when it failed.
 */
export async function query(
  interpreter: Interpreter,
  fields: readonly string[],
): Promise<string[]> {
  const [verdict, ...answer] = await ask(interpreter, fields);
  if (verdict === "ok") return answer;
  throw new (verdict === "refused" ? SessionStateError : SessionProtocolError)(answer.join());
}

/**
 * Encodes changes to the environment.
 *
 * @param env - The changes.
 * @returns `NAME=value` for each, or `NAME` alone for a removal.
 */
export function encodeChanges(env: Environment = {}): string[] {
  return Object.entries(env).map(([name, value]) =>
    value === undefined ? name : `${name}=${value}`,
  );
}

/**
 * Reads the host's list of variables.
 *
 * @param entries - `NAME=value` for each.
 * @returns The variables.
 */
export function decodeVariables(entries: readonly string[]): Record<string, string> {
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2)));
}
