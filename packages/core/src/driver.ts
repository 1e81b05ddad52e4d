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
export { defineCapabilities } from "./models/capabilities.js";
export type { Transfer } from "./models/transfer.js";
