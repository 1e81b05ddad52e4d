# shellcheck shell=bash disable=SC2034,SC2154
# The agent: a server that carries out the host's orders, and a watchdog that cleans up when the
# server ends or hears nothing. The host has set token, mark, folder_name and timeout (in seconds).
# Descriptor 3 carries notes to the watchdog, and 5 is a FIFO that stays empty, to wait on.

# note KIND [IDS] tells the watchdog what it is to clean up, or only that the host is alive.
note() { echo "$1 ${2-}" >&3; }

# The server keeps these notes too, in case it has to clean up by itself.
order_guard() { take_note guard "$1" && note guard "$1"; }
order_unguard() { take_note unguard "$1" && note unguard "$1"; }
order_quit() { take_note quit && note quit && exit; }

order_ping() {
  local pid
  note alive
  # shellcheck disable=SC2048
  for pid in ${helpers[*]}; do
    kill -0 "$pid" || give_up "a process that carried the session's data was killed"
  done
  send h 0
}

# An order is a line with a name, an id and the sizes of its arguments, and then the arguments.
serve() {
  local name id sizes size argument arguments
  set +m
  exec 5<>"$folder/idle"
  trap end_server EXIT
  while read -r name id sizes; do
    arguments=()
    for size in $sizes; do
      argument=''
      ((size == 0)) || IFS= read -r -N "$size" argument || exit
      arguments+=("$argument")
    done
    "$name" "${arguments[@]}"
    size=$?
    [[ $name != call_* ]] || send d "$id" "$size"
    remove_unused
  done
}

# The server waits for its helpers at a normal end, since a container's first process may not reap
# orphans. At any other end it leaves them to the watchdog, unless that has been killed.
end_server() {
  local pid
  trap '' PIPE
  [[ $dismissed ]] || ! kill -0 $$ || return
  end_session
  # shellcheck disable=SC2048
  for pid in ${helpers[*]}; do
    kill -KILL -- "-$pid" && wait "$pid"
    note unhelper "$pid"
  done
}

# This comes before the helpers are killed. A command would otherwise see its input end, and take
# the part that had come for the whole.
end_session() {
  guarded="${!guards[*]} ${programs[*]}"
  set +f
  [[ $dismissed ]] || clean_up >/dev/null
}

take_note() {
  case $1 in
    helper) helpers[$2]=1 ;;
    unhelper) unset 'helpers[$2]' ;;
    guard) guards[$2]=1 ;;
    unguard) unset 'guards[$2]' ;;
    # A program is guarded from its start, before the host can know its id.
    program) programs[${2% *}]=${2#* } ;;
    ended) unset 'programs[$2]' ;;
    quit) dismissed=1 ;;
  esac
}

finish() {
  local kind pid
  trap '' HUP INT TERM PIPE
  kill -KILL -- "-$server"
  while read -r -t 1 -u 4 kind pid; do take_note "$kind" "$pid"; done
  wait "$server"
  end_session
  for pid in "${!helpers[@]}"; do kill -KILL -- "-$pid"; done
  rm -rf -- "$folder"
  exit
}

greet() {
  local id=0 program stat first_stat='' fields error probe
  [[ ! -t 0 && ! -t 1 ]] || give_up "the launcher gave it a terminal, which would alter the data"
  read -r -d '' stat <"/proc/$$/stat"
  [[ $stat ]] || give_up "it has no /proc; only Linux is supported"
  # shellcheck disable=SC2206
  fields=(${stat##*) })
  agent_session=${fields[3]} agent_started=${fields[19]}
  take_environment answer
  for program in base64 cat dd env grep ln mkdir mkfifo readlink rm setsid sleep; do
    hash "$program" || give_up "it lacks the program $program"
  done
  folder=${TMPDIR:-/tmp}
  [[ $folder == /* ]] || folder=$PWD/$folder
  folder=${folder%/}/$folder_name
  trap 'rm -rf -- "$folder"' EXIT
  error=$(mkdir -- "$folder" 2>&1) || { trap - EXIT && give_up "$error"; }
  make_fifos "$folder/notes" "$folder/idle"
  : >"$folder/raw"
  probe=$(ulimit -Sx "${mark}000000000" && grep -c "$mark" /proc/self/limits)
  read -r -d '' first_stat </proc/1/stat
  answer "$folder" "${BASH_CMDS[setsid]}" "${BASH_CMDS[env]}" "$stat" "$first_stat" "$probe"
}

set -f
unset -v TMOUT CDPATH GLOBIGNORE POSIXLY_CORRECT helpers guards programs unused guarded dismissed hurry
LC_ALL=C helpers=() guards=() programs=() unused=() login_umask=$(umask)
umask 077
exec 2>/dev/null
greet
set -m
serve 3>"$folder/notes" &
server=$!
set +m
trap finish EXIT
exec 4<"$folder/notes"
send d 0 0
while read -r -t "$timeout" -u 4 kind pid; do take_note "$kind" "$pid"; done
