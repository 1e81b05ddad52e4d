export type { WindowsEnclosure } from "./enclosure.js";
export { windowsPlatform } from "./platform.js";
export { loadStateReader, type ProcessState, type StateReader } from "./process-state.js";
export type { WindowsScope } from "./processes/tree.js";
