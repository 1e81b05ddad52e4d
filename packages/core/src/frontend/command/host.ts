import type { Backend, Driver } from "../../contract/backend.js";
import type { Containment } from "../../contract/command.js";
import type { Clock, SessionRuntime } from "../../contract/runtime.js";
import type { SecretLists } from "../../diagnostics/redactor.js";
import type { SessionConfig } from "../../models/session-config.js";
import type { ActiveCommands } from "../active-commands.js";
import type { LateOutputBuffer } from "../late-output-buffer.js";
import type { Lease } from "../lease.js";

/** What a command needs from the session that it runs in. */
export interface CommandHost {
  readonly id: string;
  /** The caller's own object, for its current `sudoPassword`. */
  readonly config: SessionConfig;
  readonly backend: Backend;
  readonly runtime: SessionRuntime;
  readonly clock: Clock;
  readonly driver: Driver;
  readonly lease: Lease;
  readonly active: ActiveCommands;
  readonly late: LateOutputBuffer;
  readonly isUsable: boolean;
  readonly brokenBy: Error | undefined;
  /** Lists what must not be shown. */
  secrets(): SecretLists;
  /** Breaks the session for good, which ends every command. */
  break(cause: Error): void;
  /** Closes the driver, once every command has let go of it. It never rejects. */
  tearDown(graceMs: number): Promise<Containment>;
}
