/**
 * Words a command so that its failure trips neither the ERR trap nor `set -e`.
 *
 * @param command - The command, with its redirections.
 * @returns Code that leaves its status in `$?` and `PIPESTATUS`.
 */
export function keepingStatus(command: string): string {
  return `${command}&&((1))`;
}
