export { type CmdOptions, cmd } from "./backend.js";
export { quote, script } from "./template/script.js";
