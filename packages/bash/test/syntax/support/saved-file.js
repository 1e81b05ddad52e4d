/** A script with each kind of line that a carriage return would break. */
export const CLEAN = `#!/bin/bash
# it's a comment
for x in "a" 'b'; do
  echo \\
    "$x"
done
cat <<E
c
E
`;

/** What that script prints. */
export const OUTPUT = "a\nb\nc";

export const crlf = (text) => text.replaceAll("\n", "\r\n");

export const savedOnWindows = (text) => `\ufeff${crlf(text)}`;
