import { access, writeFile } from "node:fs/promises";
import { join } from "node:path";
import loadCharacters from "../batch/load-characters.cmd?raw";
import perform from "../batch/perform.cmd?raw";
import unloadCharacters from "../batch/unload-characters.cmd?raw";
import { toBatchFile } from "../syntax/batch-file.js";

/** The protocol's own batch files, by name. */
const HELPERS = {
  "perform.cmd": perform,
  "load-characters.cmd": loadCharacters,
  "unload-characters.cmd": unloadCharacters,
} as const;

/**
 * Gives the path of a file in the private folder, whose own path a control line could not carry.
 *
 * @param name - The file's name, in ASCII.
 * @returns The path, in quotes.
 */
export function privatePath(name: string): string {
  return `"%sn_folder%\\${name}"`;
}

/**
 * Makes sure that a helper is in place. It is checked at every use: were it cleaned away, cmd's
 * complaint would pass for a program's exit code.
 *
 * @param folder - The private folder.
 * @param name - The helper.
 * @returns The command that runs it.
 */
export async function provideHelper(folder: string, name: keyof typeof HELPERS): Promise<string> {
  const path = join(folder, name);
  await access(path).catch(() => writeFile(path, toBatchFile(HELPERS[name])));
  return privatePath(name);
}
