# shellcheck shell=bash
# How the agent, or a terminal's waiter, starts a program.

# Takes a file for errors, a folder, a count, that many NAME=VALUE words, and the program with its
# arguments. The variables are exported here, since as arguments of `env` anyone could read them.
become_program() {
  exec </dev/null >/dev/null 2>"$1" 5<&-
  [[ ! $2 ]] || cd -- "$2" || exit
  export -n PATH LC_ALL PWD OLDPWD
  export_all "${@:4:$3}" || exit
  exec "${@:$3+4}"
}
# shellcheck disable=SC2163
export_all() { ((!$#)) || { unset -v -- "${@%%=*}" && export -- "$@"; }; }

# Takes a command, and calls it with each of the login's variables. None stays exported, so they reach
# only a program that is given them.
take_environment() {
  local entry
  while IFS= read -r -d '' entry; do
    "$1" "$entry"
    export -n -- "${entry%%=*}"
  done <"/proc/$$/environ"
  export PATH=$PATH:/usr/bin:/bin LC_ALL=C
}

# Takes a process id, and sets `fields` to what follows the name in its stat file. The fourth is its
# OS session, and the twentieth is when it started.
read_stat() {
  local stat=''
  read -r -d '' stat <"/proc/$1/stat"
  # shellcheck disable=SC2034,SC2206
  fields=(${stat##*) })
}
