import { type Command, ProcessCommand, SessionScript } from "@shell-next/core";
import { boundedInspect, MASKED, type Mask, type SessionCall } from "@shell-next/core/internal";

/** What the history keeps of a call. Input is text, and a pattern is its text or source. */
type TextCall =
  | Exclude<SessionCall, { type: "send" | "expect" }>
  | {
      readonly type: "send";
      readonly commandId: string;
      readonly data: string;
      readonly secret: boolean;
    }
  | { readonly type: "expect"; readonly commandId: string; readonly patterns: readonly string[] };

/** One operation on a session or its commands, with secrets replaced by `***`. */
export type MockCall = TextCall & {
  /** Which of the scenario's sessions, counting from 1. */
  readonly session: number;
  /** Virtual milliseconds. */
  readonly time: number;
};

/**
 * Hides the secrets in a command.
 *
 * @param command - The command.
 * @param mask - Hides secrets.
 * @returns The same object if it has none, or else a copy.
 */
export function redactCommand(command: Command, mask: Mask): Command {
  if (command.kind === "script") {
    const text = mask(command.text);
    return text === command.text ? command : new SessionScript(text);
  }
  const [executable, args] = [mask(command.executable), command.args.map((word) => mask(word))];
  const same =
    executable === command.executable && args.every((word, at) => word === command.args[at]);
  return same ? command : new ProcessCommand(executable, args);
}

/**
 * Turns a call's bytes and patterns into text.
 *
 * @param call - The call, as the app made it.
 * @returns The call as the history keeps it.
 */
export function toTextCall(call: SessionCall): TextCall {
  const show = (data: string | Uint8Array | RegExp): string =>
    String(data instanceof Uint8Array ? Buffer.from(data) : data);
  if (call.type === "send") return { ...call, data: call.secret ? MASKED : show(call.data) };
  if (call.type === "addSecret") return { ...call, value: MASKED };
  if (call.type !== "expect") return call;
  return { type: call.type, commandId: call.commandId, patterns: [call.pattern].flat().map(show) };
}

/**
 * Picks the fields of a call that could hold a secret.
 *
 * @param call - The call.
 * @param mask - Hides secrets.
 * @returns Those fields, masked.
 */
function maskFields(call: TextCall, mask: Mask): object {
  if ("command" in call) return { command: redactCommand(call.command, mask) };
  switch (call.type) {
    case "send":
      return { data: mask(call.data) };
    case "expect":
      return { patterns: Object.freeze(call.patterns.map((pattern) => mask(pattern))) };
    case "chdir":
      return { path: mask(call.path) };
    case "setEnv":
      return { value: mask(call.value) };
    default:
      return {};
  }
}

/**
 * Formats a call for `util.inspect`.
 *
 * @returns Bounded text, without a variable's value.
 */
function inspectCall(this: MockCall): string {
  return boundedInspect("MockCall", { ...this, value: undefined });
}

/**
 * Hides the secrets in a call.
 *
 * @param call - The call.
 * @param mask - Hides secrets.
 * @returns A frozen record.
 */
export function redactCall(call: MockCall, mask: Mask): MockCall {
  const entry = { ...call, ...maskFields(call, mask) };
  return Object.freeze(
    Object.defineProperty(entry, Symbol.for("nodejs.util.inspect.custom"), { value: inspectCall }),
  );
}
