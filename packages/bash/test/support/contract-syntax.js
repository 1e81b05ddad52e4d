/** The contract suite's statements, in Bash. */
export const BASH_SYNTAX = {
  print: (word) => `echo ${word}`,
  setEnv: (name, word) => `export ${name}=${word}`,
  exit: (code) => `exit ${code}`,
  endShell: () => "exit 4",
  setVariable: (name, word) => `${name}=${word}`,
  printVariable: (name) => `echo $${name}`,
  defineFunction: (name, word) => `${name}() { echo ${word}; }`,
  defineAlias: (name, word) => `alias ${name}="echo ${word}"`,
};
