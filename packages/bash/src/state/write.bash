# shellcheck shell=bash disable=SC2015
# Prints the shell's state for parse.ts, as fields that each end in NUL, which no Bash text can hold.
#
# A DEBUG trap, `set -x` or an error may print at any step. So the real output is moved to descriptor
# 0, where only the commands that name it write, and all else is discarded. What a trap prints
# before or after that is outside the two marker fields.

# Takes the positional parameters. It changes nothing, and forks only if $PWD is not the folder.
sn_write_state() {
  { sn_write_parts "$@" && builtin printf 'sn_state_end\0' >&0 || builtin :; } 0>&1 >/dev/null 2>&1
}

# Does the same from an EXIT trap, which sees the local variables of the functions that were running.
# It removes every variable on the way, so the shell must be about to end.
sn_write_final_state() {
  { sn_write_parts && sn_write_globals && builtin printf 'sn_state_end\0' >&0 || builtin :; } 0>&1 >/dev/null 2>&1
}

# Prints a field for each part, in the order that parse.ts reads them.
sn_write_parts() {
  builtin enable : alias declare local printf pwd set shopt trap ulimit umask
  builtin printf 'sn_state_start\0' >&0
  sn_write_field trap -p
  sn_write_field set +o
  sn_write_field shopt -p
  sn_write_field umask
  sn_write_field alias -p
  sn_write_field ulimit -Sa
  sn_write_field ulimit -Ha
  if [[ ${PWD-} == /* && $PWD -ef . ]]; then
    sn_write_field printf '%s\n' "$PWD"
  else
    # The folder was renamed, or $PWD was changed. If it was deleted, only the old path is left.
    # `pwd -P` would make this shell forget that path.
    (builtin pwd -P >&0) || builtin pwd -L >&0
    builtin printf '\0' >&0
  fi
  # In Shift JIS and its like, a character's second byte may be a backslash that Bash does not quote.
  sn_write_field declare -p LC_ALL
  builtin local LC_ALL=C
  sn_write_field declare -p
  sn_write_field declare -F
  sn_write_field declare -f
  sn_write_list ${DIRSTACK[1]+"${DIRSTACK[@]:1}"}
  sn_write_list "$@"
}

# Prints the number of its arguments, and then each of them.
sn_write_list() { builtin printf '%s\0' "$#" "$@" >&0; }

# Takes a builtin and its arguments, and prints its output as one field.
sn_write_field() {
  builtin "$@" >&0
  builtin printf '\0' >&0
}

# Prints two fields for each variable: its name, and its declarations from the innermost to the global.
# Bash has no way to read a global that a local hides, but `unset` removes a calling function's local.
sn_write_globals() {
  builtin enable break continue eval unset
  builtin trap - DEBUG RETURN ERR
  builtin set +au -f
  builtin shopt -u localvar_unset nocasematch
  builtin local sn_name
  builtin eval "\\builtin set -- $(sn_list_variables)"
  for sn_name; do
    [[ $sn_name != sn_* && $sn_name != FUNCNAME ]] && builtin declare -p -- "$sn_name" || builtin continue
    builtin printf '%s\0' "$sn_name" >&0
    sn_write_scopes "$sn_name"
    builtin printf '\0' >&0
  done
}

# Prints the name of every variable, and perhaps some words that are none. Only `declare -p` lists
# those that have no value.
sn_list_variables() {
  builtin local IFS=$'\n'
  builtin local sn_line
  for sn_line in $(builtin declare -p); do
    [[ ! ${sn_line::500} =~ ^(declare\ -[^\ ]+\ )?([[:alpha:]_][[:alnum:]_]*)(=|$) ]] ||
      builtin printf '%s ' "${BASH_REMATCH[2]}"
  done
}

# Takes a name. It prints `hidden` after a read-only local, which cannot be removed.
sn_write_scopes() {
  # This makes an empty global if there is none, so that the last declaration is never a local's.
  builtin declare -g -- "$1"
  # Some of Bash's own variables outlive `unset`, so the rounds are counted.
  builtin local -i sn_round
  for ((sn_round = 0; sn_round <= ${#FUNCNAME[@]} * 2 + 8; sn_round++)); do
    builtin declare -p -- "$1" >&0 || builtin break
    if [[ -R $1 ]]; then builtin unset -n -- "$1"; else builtin unset -v -- "$1"; fi && builtin continue
    ! builtin declare -g +r -- "$1" || builtin printf 'hidden\n' >&0
    builtin break
  done
}

# Only a function with the trace attribute sees the DEBUG and RETURN traps.
builtin declare -ft sn_write_state sn_write_final_state sn_write_parts sn_write_field sn_write_globals
