import type { DriverContext } from "@shell-next/core/driver";
import type { Launch, PosixEnclosure } from "@shell-next/native";
import { BashConversation, isFunction } from "./conversation.js";
import { greet } from "./greeting.js";
import { findHints } from "./hints.js";
import { loadProfile } from "./profile.js";
import { restoreCheckpoint } from "./restore.js";
import { BashSession } from "./session.js";

/** What a session's first state comes from. */
export interface Origin {
  readonly context: DriverContext;
  /** Whether to read the user's profile, where there is no checkpoint. */
  readonly profile: boolean;
}

/**
 * Says how to start a session's first Bash. It reads requests from a pipe as its script, on a descriptor
 * that it keeps from scripts and children by itself.
 *
 * @param enclosure - Lends the pipes.
 * @param env - The session's environment.
 * @param executable - The name or path that Bash is started by.
 * @param origin - What its first state comes from.
 * @returns The launch.
 */
export async function launch(
  enclosure: PosixEnclosure,
  env: Readonly<Record<string, string>>,
  executable: string,
  origin: Origin,
): Promise<Launch<PosixEnclosure>> {
  const wire = await enclosure.machine.openWire();
  // Bash gets BASH_ENV only later, so as not to run it. The prelude needs an inherited BASH_SOURCE, and
  // this value is the one that a wrapper script would have had anyway.
  const { BASH_ENV: startupFile, ...others } = env;
  const launchEnv = { ...others, BASH_SOURCE: executable };
  return {
    args: [wire.requestPath],
    env: launchEnv,
    wire,
    async connect(interpreter) {
      const shell = await greet(interpreter, wire);
      const conversation = new BashConversation(new BashSession(shell, launchEnv), env);
      const functions = Object.keys(env).filter(isFunction);
      shell.context.noteCode(findHints(functions.map((name) => env[name]).join("\n")));
      if (startupFile !== undefined) await conversation.setEnv("BASH_ENV", startupFile);
      const { context, profile } = origin;
      try {
        if (context.restore) await restoreCheckpoint(shell, context);
        else if (profile) await loadProfile(shell, context.env, conversation);
      } catch (error) {
        await conversation.release();
        throw error;
      }
      return conversation;
    },
  };
}
