# shellcheck shell=bash disable=SC2154
# What the agent does with a terminal that another connection has made. The first argument of an order
# is the device.

# Keeps the device open. sshd would stop reading it whenever no program had it open, and its name
# could become another terminal's.
order_hold() { start_helper read -r -u 5 6<>"$1"; }

# This is done in the background, since it blocks while the terminal's output is stopped.
order_print() { printf %s "$2" 3>&- >"$1" & }

call_resize() { stty cols "$2" rows "$3" <"$1"; }

# Takes the device, and the id and start of its leader. Succeeds if another process has it open, or is
# of its OS session and cannot be looked into. New processes are looked at until there is none, since
# one that forks and exits would hide its child.
is_in_use() {
  local -A seen=(["/proc/$2"]=1)
  local path file fields is_new=1
  while ((is_new)); do
    is_new=0
    for path in /proc/[0-9]*; do
      [[ ! ${seen[$path]-} ]] || continue
      seen[$path]=1 is_new=1
      read_stat "${path#/proc/}"
      ((${#fields[@]} && fields[19] >= $3 && fields[3] != agent_session)) || continue
      [[ ${fields[0]} != Z ]] || continue
      [[ -r $path/fd || ${fields[3]} != "$2" ]] || return 0
      for file in "$path"/fd/*; do
        [[ $file -ef $1 || (${fields[3]} == "$2" && $file -ef /dev/tty) ]] && return 0
      done
    done
  done
  return 1
}

# Takes the same and the terminal's token. Once the device is unused, it writes an end frame behind the
# last output. Only the holder of the master end is told of that moment, and clients do not pass it on.
mark_end() {
  set +f
  while is_in_use "$@"; do read -r -t 0.05 -u 5; done
  token=$4 send e 0 >"$1"
  read -r -u 5
}
order_drain() { start_helper mark_end "$@"; }

# Takes the id and start of a terminal's leader, and kills it, which makes the server hang the terminal
# up. Ending the client would not, since a container engine keeps the terminal. Answers if it still ran.
call_hang_up() {
  local fields
  read_stat "$1"
  [[ ${fields[19]-} != "$2" ]] || { kill -KILL "$1" && answer running; } || :
}
