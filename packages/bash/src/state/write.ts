import functions from "./write.bash?raw";

/**
 * Writes code that defines the functions of `write.bash`, calls one, and removes them all. Aliases
 * are off while they are read, since one could replace any of their words.
 *
 * @param call - The call.
 * @returns Code for `eval`, with a status of 0.
 */
function calling(call: string): string {
  return [
    "\\builtin shopt -q expand_aliases && sn_aliases=(-s) || sn_aliases=(-u)",
    "\\builtin shopt -u expand_aliases",
    functions.replace(/^ *#.*\n/gm, ""),
    `\\builtin shopt "$sn_aliases" expand_aliases; ${call}`,
    `\\builtin unset -f ${[...functions.matchAll(/^sn_\w+(?=\(\))/gm)].join(" ")}`,
  ].join("\n");
}

/** Prints the state for `parseState`. Evaluate it outside any function, in the shell or a fork of it. */
export const WRITE_STATE: string = calling('sn_write_state "$@"');

/** Does the same in an EXIT trap, inside any functions. It destroys the variables, so it must come last. */
export const WRITE_FINAL_STATE: string = calling("sn_write_final_state");
