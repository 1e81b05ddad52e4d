# shellcheck shell=bash disable=SC2154
# Files and processes. A call_ function answers, and its status says whether it succeeded. An order_
# function does not, so the host need not wait for it.

call_folder() { [[ ! -d $1 ]] || answer yes; }

# Takes a name and a search path. A path is not tested for the right to run it, since the agent
# itself was started by that path.
call_find() {
  local found=$1
  [[ $found == */* ]] || found=$(PATH=$2 type -P -- "$1")
  [[ -f $found ]] || return 0
  [[ $found == /* ]] || found=$PWD/$found
  answer "$found"
}

# Takes a path and a size. The bytes follow on the link, and are read even if they cannot be stored.
call_append() {
  local error
  error=$(dd of="$1" bs="$2" count=1 iflag=fullblock oflag=append conv=notrunc 2>&1) || ! answer "$error"
}
order_remove() { rm -f -- "$1"; }

# Takes a path and a command's text. If that failed and the request still came, the last command
# would run again. Writing in place spares the flush that ext4 makes after a truncation.
order_overwrite() { printf %s "$2" 1<>"$1" || give_up "the command could not be written to $1"; }
order_replace() { printf %s "$2" >"$1" || give_up "the command could not be written to $1"; }

# Takes pairs of a process id and a signal, and answers with the ids that may not be signalled.
call_signal() {
  local failed=() pid
  while (($#)); do
    kill -s "$2" "$1" || failed+=("$1")
    shift 2
  done
  for pid in "${failed[@]}"; do
    [[ $(kill -0 "$pid" 2>&1) != *permitted* ]] || answer "$pid"
  done
}

# Answers with the name and the text of a file below /proc.
answer_file() {
  local parts=()
  mapfile -t -d '' parts <"/proc/$1"
  answer "$1" "${parts[*]}"
}

# Answers with the files that describe each process that is younger than the agent and is not its
# own. Takes whether to add their arguments, and their lists of children. A process that forks and
# exits during the scan would hide its child, so the scan is repeated whenever one has gone.
call_list() {
  local -A seen=()
  local paths pid stat fields limit missed=1 pass
  # shellcheck disable=SC2048
  for pid in ${helpers[*]}; do seen[$pid]=1; done
  for ((pass = 0; missed && pass < 100; pass++)); do
    missed=0
    set +f
    paths=(/proc/[0-9]*)
    set -f
    for pid in "${paths[@]#/proc/}"; do
      [[ ! ${seen[$pid]-} ]] || continue
      seen[$pid]=1 stat='' limit=()
      read -r -d '' stat <"/proc/$pid/stat"
      # shellcheck disable=SC2206
      fields=(${stat##*) })
      [[ $stat && ${fields[0]} != [ZX] ]] || missed=1
      ((${#stat} && fields[19] >= agent_started && fields[3] != agent_session)) || continue
      # The twelfth line is the limit on file locks, which holds the mark.
      mapfile -t -s 11 -n 1 limit <"/proc/$pid/limits" && [[ ${limit[0]-} ]] || missed=1
      answer "$pid/stat" "$stat" "$pid/limits" "${limit[0]-}"
      ((!$1)) || answer_file "$pid/cmdline"
      ((!$2)) || answer_file "$pid/task/$pid/children"
    done
  done
  answer_file uptime
}

call_stdout() {
  local pid
  for pid; do answer "$(readlink "/proc/$pid/fd/1")"; done
}

# Takes the arguments of become_program, and tells the host when the program starts and ends.
run_program() {
  (
    note program "$id $BASHPID" 3<>"$folder/notes"
    send s "$id" "$BASHPID"
    umask "$login_umask"
    become_program "$@"
  )
  set -- "$?"
  note ended "$id" 3<>"$folder/notes"
  send x "$id" "$1"
  read -r -u 5
}
order_spawn() { start_helper run_program "$@"; }
order_kill() { kill -KILL "$1"; }
