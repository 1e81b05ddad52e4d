# shellcheck shell=bash disable=SC1090,SC2206,SC2317
# Runs a script as the target user. It reads two blocks from stdin, each after its length: the code
# that prepares the script's shell, and the script. sudo passes a signal to this process alone, and
# the host may not signal another user's, so the script gets a process group, to which stops are passed on.
read -r sn_length && LC_ALL=C read -rN "$sn_length" sn_setup || exit
read -r sn_length && LC_ALL=C read -rN "$sn_length" sn_script || exit

# This process lives while any of the script's holds its pipe. `kill -0` on the group would also
# count zombies, which an init process may be slow to collect.
exec {sn_pipe}> >(exec >&- 2>&- && read -r)
sn_watcher=$! sn_status=
exec 3>&2 2>/dev/null

# Takes a process's folder in /proc, and sets sn_fields to its `stat`, from the third field on.
sn_read_stat() { read -r sn_line <"$1/stat" && IFS=' ' sn_fields=(${sn_line##*) }); }

# Ends the script's own shell with TERM, since one that waits for a child outlives INT and would run
# its next line. So it does with each process that ignores INT, as one started with `&` does.
sn_interrupt() {
  sn_status=130
  kill -TERM "$!" && kill -INT -- "-$!" || exit "$sn_status"
  for sn_folder in /proc/[0-9]*; do
    if sn_read_stat "$sn_folder" && ((sn_fields[2] == $! && sn_fields[30] & 2)); then
      [[ $sn_folder == "/proc/$!" ]] || kill -TERM "${sn_folder#/proc/}"
    fi
  done
}
trap sn_interrupt INT
trap 'sn_status=143; kill -TERM -- "-$!" || exit "$sn_status"' TERM HUP

set -m
(
  set +m
  unset -v sn_length sn_pipe sn_watcher sn_status
  unset -f sn_read_stat sn_interrupt
  builtin source <(builtin printf %s "$sn_setup")
  builtin unset -v sn_setup
  builtin source <(builtin printf %s "$sn_script")
) 2>&3 3>&- &
set +m
exec 3>&- <&- {sn_pipe}>&-

wait "$!"
sn_code=$?
[[ $sn_status ]] || exit "$sn_code"

# The script has been asked to stop. The host forces that by killing sudo, which is this process's parent.
while kill -0 "$sn_watcher"; do
  if sn_read_stat "/proc/$$" && ((sn_fields[1] != PPID)); then kill -KILL -- "-$!" && exit; fi
  sleep 0.02
done
kill -TERM -- "-$!"
exit "$sn_status"
