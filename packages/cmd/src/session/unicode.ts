import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Control } from "./control.js";
import { provideHelper } from "./helpers.js";

/** UTF-16 units in one block: few enough that their file's path stays well within `MAX_PATH`. */
const BLOCK: number = 64;

/** Characters added by one line. Each takes up to 18, so a line stays under cmd's limit. */
const CHARACTERS_PER_LINE: number = 400;

/**
 * Makes the name of the file for one block.
 *
 * @param start - The block's first code point.
 * @param width - The units in each of its characters.
 * @returns All its characters, then an extension that identifies it.
 */
function blockName(start: number, width: number): string {
  const characters = Array.from({ length: BLOCK / width }, (_, index) => start + index);
  return `${String.fromCodePoint(...characters)}.${start.toString(16)}`;
}

/**
 * Puts characters beyond ASCII into cmd's variable `sn_text`.
 *
 * cmd decodes its input with a code page, but reads file names as Unicode. So empty files are named
 * after whole blocks of characters, and cmd is told which to pick. The text itself is never on disk.
 *
 * @param control - The shell's input.
 * @param folder - The private folder.
 * @param text - The characters.
 * @returns A promise that resolves once the variable is set.
 */
export async function sendUnicode(control: Control, folder: string, text: string): Promise<void> {
  const blocks = new Map<number, number>();
  const references = Array.from(text, (character) => {
    const point = character.codePointAt(0) as number;
    const [place, width] = [point % (BLOCK / character.length), character.length];
    blocks.set(point - place, width);
    return `%sn_.${(point - place).toString(16)}:~${place * width},${width}%`;
  });
  const names = await mkdtemp(join(folder, "characters-"));
  for (const block of blocks) await writeFile(join(names, blockName(...block)), "");
  await control.run(`${await provideHelper(folder, "load-characters.cmd")} ${basename(names)}`);
  // From the end, so that a line has shrunk before the text so far makes it grow.
  for (let soFar = ""; references.length > 0; soFar = "%sn_text%") {
    const added = references.splice(-CHARACTERS_PER_LINE).join("");
    await control.echo("", `set "sn_text=${added}${soFar}"& `);
  }
  await control.run(`${await provideHelper(folder, "unload-characters.cmd")} ${basename(names)}`);
  await rm(names, { recursive: true });
}
