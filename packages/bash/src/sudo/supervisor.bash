# shellcheck shell=bash disable=SC1090,SC2016,SC2034,SC2154,SC2206,SC2317
# Runs a script as the target user. It reads two blocks from stdin, each after its length: the code
# that prepares the script's shell, and the script. sudo passes a signal to this process alone, and
# the host may not signal another user's, so the script gets a process group, to which stops are passed on.
# The host puts the value of sn_is_job before this.
read -r sn_length && LC_ALL=C read -rN "$sn_length" sn_setup || exit
read -r sn_length && LC_ALL=C read -rN "$sn_length" sn_script || exit

# This process lives while any of the script's holds its pipe. `kill -0` on the group would also
# count zombies, which an init process may be slow to collect.
exec {sn_pipe}> >(exec >&- 2>&- && read -r)
sn_watcher=$! sn_status='' sn_sent=()
exec 3>&2 2>/dev/null

# Takes a process's folder in /proc, and sets sn_fields to its `stat`, from the third field on.
sn_read_stat() { read -r sn_line <"$1/stat" && IFS=' ' sn_fields=(${sn_line##*) }); }

# Suspends the script's processes and lists them in sn_members, parents first. Otherwise one could see
# another end, and go on. Those that left the group are known by their parent, or by the pipe.
sn_freeze() {
  local sn_count=0 sn_folder sn_pid sn_seen=()
  sn_members=()
  while :; do
    for sn_folder in "/proc/$!" /proc/[0-9]*; do
      sn_pid=${sn_folder#/proc/}
      if [[ ! ${sn_seen[sn_pid]} ]] && sn_read_stat "$sn_folder" && {
        [[ ${sn_fields[2]} == "$!" || ${sn_seen[${sn_fields[1]}]} ]] ||
          [[ $sn_folder/fd/$sn_pipe -ef /proc/$sn_watcher/fd/0 ]]
      } && kill -STOP "$sn_pid"; then
        sn_seen[sn_pid]=1 sn_members+=("$sn_pid")
      fi
    done
    ((${#sn_members[@]} > sn_count)) || return 0
    sn_count=${#sn_members[@]}
  done
}

# Takes a fork of this Bash, whose `stat` is in sn_fields, and ends it before its next command. The choice
# is that of the host's signalsForSubshell. In the masks, FPE is bit 7, PIPE 12, PROF 26 and SYS 30.
sn_end_subshell() {
  if ((!((sn_fields[30] | sn_fields[31]) >> 12 & 1))); then
    kill -PIPE "$1"
  elif ((sn_fields[31] >> 7 & sn_fields[31] >> 30 & ~sn_fields[31] >> 26 & 1)); then
    kill -FPE "$1" && kill -USR2 "$1"
  else
    kill -KILL "$1"
  fi
}

# Takes INT or TERM, and a process. A subshell would run its next line after a signal that it traps, so it
# is ended. A job's own shell gets TERM, as does a program that ignores INT. None gets TERM twice.
sn_ask() {
  sn_read_stat "/proc/$2" && [[ ${sn_sent[$2]} != TERM ]] || return
  # A fork has the stack address of its parent, which a Bash that was started as a program has not.
  if [[ ! ${sn_sent[$2]} && /proc/$2/exe -ef /proc/$$/exe && ${sn_fields[25]} == "$sn_stack" ]]; then
    if [[ $sn_is_job && $2 == "$!" ]]; then
      set -- TERM "$2"
    else
      sn_sent[$2]=fatal
      sn_end_subshell "$2"
      return
    fi
  fi
  ((!(sn_fields[30] & 2))) || set -- TERM "$2"
  sn_sent[$2]=$1
  kill "-$1" "$2"
}

# Takes INT, TERM or KILL, and passes it on.
sn_stop() {
  local sn_members sn_index
  [[ $! != "$sn_watcher" ]] || exit "$sn_status"
  if ! sn_read_stat "/proc/$$"; then
    # Without /proc, only the script's own shell can be told from its programs.
    kill -TERM "$!"
    kill "-$1" -- "-$!"
    return
  fi
  sn_stack=${sn_fields[25]}
  sn_freeze
  # Children come first, since a group gets HUP if it loses its parent while a member is suspended.
  for ((sn_index = ${#sn_members[@]} - 1; sn_index >= 0; sn_index--)); do
    if [[ $1 == KILL ]]; then kill -KILL "${sn_members[sn_index]}"; else sn_ask "$1" "${sn_members[sn_index]}"; fi
    kill -CONT "${sn_members[sn_index]}"
  done
}
trap 'sn_status=130; sn_stop INT' INT
trap 'sn_status=143; sn_stop TERM' TERM HUP

set -m
(
  set +m
  unset -v sn_length sn_pipe sn_watcher sn_status sn_sent sn_is_job
  unset -f sn_read_stat sn_freeze sn_end_subshell sn_ask sn_stop
  # Each is sourced, so that `return` ends it, and first takes its pipe's path out of BASH_SOURCE.
  unset -v BASH_SOURCE
  builtin source <(builtin printf 'BASH_SOURCE=(bash bash)\n%s' "$sn_setup")
  builtin unset -v sn_setup
  builtin source <(builtin printf %s 'BASH_SOURCE=(bash bash); \builtin eval "$sn_script"')
) 2>&3 3>&- &
set +m
exec 3>&- <&- {sn_pipe}>&-

wait "$!"
sn_code=$?
[[ $sn_status ]] || exit "$sn_code"

# The script has been asked to stop. The host forces that by killing sudo, which is this process's parent.
while kill -0 "$sn_watcher"; do
  if sn_read_stat "/proc/$$" && ((sn_fields[1] != PPID)); then
    sn_stop KILL
    exit
  fi
  sleep 0.02
done
sn_stop TERM
exit "$sn_status"
