export type {
  Backend,
  Driver,
  DriverContext,
  DriverShutdown,
} from "./contract/backend.js";
export type {
  Awaitable,
  CommandExit,
  CommandObserver,
  CommandRequest,
  Containment,
  DriverCommand,
  Elevation,
} from "./contract/command.js";
export { Roster } from "./contract/roster.js";
export type { Clock, SessionCall, SessionRuntime, Timer } from "./contract/runtime.js";
export { boundedInspect, shorten } from "./diagnostics/inspect.js";
export { createMask, MASKED, type Mask } from "./diagnostics/mask.js";
export { toError } from "./errors/shell-error.js";
export { ManagedSession } from "./frontend/session/managed-session.js";
export { defineCapabilities } from "./models/capabilities.js";
export { checkCommand, summarize } from "./models/commands.js";
export { checkEnvironment } from "./models/environment.js";
export { checkData } from "./models/input-plan.js";
export { checkPassword } from "./models/privilege.js";
export { secretsOf } from "./models/session-config.js";
export type { Transfer } from "./models/transfer.js";
export {
  type Check,
  checkBoolean,
  checkDuration,
  checkName,
  checkText,
  entriesOf,
  fieldsOf,
  integer,
  listOf,
  oneOf,
  refuse,
  where,
} from "./models/validation.js";
