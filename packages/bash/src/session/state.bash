# shellcheck shell=bash disable=SC2154
# The state operations, which are sourced with the prelude. None of them forks.

# Runs a state operation. The reply is what it printed, then 0 or 1.
sn_ask() {
  builtin printf '%s[%s:' "$sn_token" "$1"
  if "${@:2}"; then builtin printf '0]%s' "$sn_token"; else builtin printf '1]%s' "$sn_token"; fi
} >|"$sn_replies" 2>&1

# Takes NAME=VALUE words, or else NAME words. The old variables go first: an integer would run its value.
# shellcheck disable=SC2163
sn_set() {
  builtin unset -n -- "${@%%=*}" && builtin unset -v -- "${@%%=*}" &&
    { [[ $1 != *=* ]] || builtin export -- "$@"; }
}

# Takes words as sn_set does, and notes what sn_leave needs to bring their variables back.
sn_save() {
  builtin local sn_name
  for sn_name in "${@%%=*}"; do
    if [[ -R $sn_name || ${!sn_name@a} == *[aAr]* ]]; then
      builtin printf '%s is read-only, an array or a reference' "$sn_name"
      builtin return 1
    fi
    [[ ! -v $sn_name ]] || sn_saved+=("-g${!sn_name@a}" "$sn_name=${!sn_name}")
  done
  sn_names+=("${@%%=*}")
}

# Takes a folder, which may be empty, a count, that many NAME words, and NAME=VALUE words. sn_leave
# undoes it, even if it failed.
sn_enter() {
  sn_saved=() sn_names=() sn_home=()
  [[ ! $1 ]] || sn_save PWD OLDPWD || builtin return
  (($# == 2)) || sn_save "${@:3}" || builtin return
  [[ ! $1 ]] || sn_visit "$1" || builtin return
  (($2 == 0)) || sn_set "${@:3:$2}" || builtin return
  (($# == $2 + 2)) || sn_set "${@:$2+3}"
}
sn_leave() {
  ((${#sn_home[@]} == 0)) || sn_return
  builtin unset -n -- "${sn_names[@]}"
  builtin unset -v -- "${sn_names[@]}"
  builtin set -- "${sn_saved[@]}"
  sn_saved=()
  while (($#)); do
    builtin declare "$1" -- "$2"
    builtin shift 2
  done
}

# Enters a folder, and keeps a descriptor that leads back to one that is renamed or deleted meanwhile.
# shellcheck disable=SC1083
sn_visit() {
  sn_home=("${PWD-}")
  [[ ! -r . ]] || builtin declare -F exec >/dev/null || exec {sn_home[1]}<.
  builtin cd -- "$1" || builtin return
}
# shellcheck disable=SC1083
sn_return() {
  if [[ ${sn_home[1]-} ]]; then
    builtin cd -- "${sn_home[0]}" && [[ . -ef /dev/fd/${sn_home[1]} ]] ||
      builtin cd -P "/dev/fd/${sn_home[1]}" || builtin exit
    builtin declare -F exec || exec {sn_home[1]}<&-
  else
    builtin cd -- "${sn_home[0]}" || builtin exit
  fi
}

sn_get() { [[ ! -v $1 ]] || builtin declare -p -- "$1"; }

builtin declare -fr sn_ask sn_set sn_save sn_enter sn_leave sn_visit sn_return sn_get
