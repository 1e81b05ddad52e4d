export { type PowerShellOptions, powershell } from "./backend.js";
export { quote, script } from "./template/script.js";
export type { PowerShellData, PowerShellValue } from "./template/values.js";
