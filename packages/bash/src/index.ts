export { type BashOptions, bash } from "./backend.js";
export { quote, script } from "./template/script.js";
