/**
 * Writes a command so that its failure trips neither the ERR trap nor `set -e`.
 *
 * @param command - The command, with its redirections.
 * @returns Code that leaves its status in `$?` and `PIPESTATUS`.
 */
export function keepingStatus(command: string): string {
  return `${command}&&((1))`;
}

/**
 * Writes code that ends with a given status. `(exit n)` would fork, so it calls a function that removes itself.
 *
 * @param status - The status, or a word that expands to it.
 * @returns A list, which may be followed by `&&` or `||`.
 */
export function settingStatus(status: number | string): string {
  return `sn_set_status(){ \\builtin unset -f sn_set_status;\\builtin return ${status};};sn_set_status`;
}
