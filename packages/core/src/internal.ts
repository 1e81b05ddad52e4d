// For the other shell-next packages alone. Any release may change these names.
export { Roster } from "./contract/roster.js";
export type { Clock, SessionCall, SessionRuntime, Timer } from "./contract/runtime.js";
export { boundedInspect, shorten } from "./diagnostics/inspect.js";
export { createMask, MASKED, type Mask } from "./diagnostics/mask.js";
export { type Phrase, phrase, plainError, verbatim } from "./errors/phrase.js";
export { toError } from "./errors/shell-error.js";
export { ManagedSession } from "./frontend/session/managed-session.js";
export { checkCommand, isCommand, summarize } from "./models/commands.js";
export { checkEnvironment } from "./models/environment.js";
export { checkData } from "./models/input-plan.js";
export { checkPassword } from "./models/privilege.js";
export { buildScript, originOf, type TemplateLanguage } from "./models/script-template.js";
export { secretsOf } from "./models/session-config.js";
export { checkWords, labelValue, type Template, type Words } from "./models/template.js";
export {
  type Check,
  checkBoolean,
  checkDuration,
  checkName,
  checkPath,
  checkText,
  entriesOf,
  fieldsOf,
  integer,
  listOf,
  oneOf,
  refuse,
  where,
} from "./models/validation.js";
