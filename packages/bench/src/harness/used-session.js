// Nobody keeps a session new for long, so rows are timed in one that has loaded a project's helpers.
import { SessionScript } from "@shell-next/core";

/** Bytes of functions: about what nvm, or a large project's helpers, define. */
const FUNCTION_BYTES = 100_000;

const helper = (index) => `helper_${index}() {
  local name=\${1:-default} file
  for file in "$name"/*.conf; do
    [[ -r $file ]] || continue
    case $(head -n 1 "$file") in
      '#'*) printf '%s\\n' "\${file##*/}" ;;
      *) echo "helper ${index}: $file has no header" >&2; return 1 ;;
    esac
  done
}
`;

/** A Bash file that defines the functions and turns on strict mode. */
export function stateFile() {
  let text = "";
  for (let index = 0; text.length < FUNCTION_BYTES; index++) text += helper(index);
  return `${text}set -euo pipefail\n`;
}

/** Has a Bash session source that file. The shell writes it, so that it may be on another machine. */
export function useBash(shell) {
  const load = 'state=$(mktemp); cat >"$state"; source "$state"; rm "$state"';
  return shell.run(new SessionScript(load), { input: stateFile(), check: true });
}
