# shellcheck shell=sh disable=SC2154
# Defines clean_up, which ends a session whose host has gone. It reads three variables: folder, the
# private folder; mark, the first digits of the session's marks; and guarded, the ids of its OS
# sessions and process groups, separated by spaces.

# Prints each live process: its id, its parent, and its OS session or, without /proc, its group.
table() {
  if [ -r /proc/self/stat ]; then
    for file in /proc/[0-9]*/stat; do
      read -r line <"$file" || continue
      # shellcheck disable=SC2086
      set -- ${line##*) }
      [ "$1" = Z ] || echo "${line%% *} $2 $4"
    done
  else
    # shellcheck disable=SC2009
    ps -A -o pid= -o ppid= -o pgid= -o state= | grep -v Z
  fi
}

# Sets `found` to the session's processes, and `foreign` if one of them may not be signalled.
find_members() {
  found=' ' foreign='' before='' rows=$(table)
  marked=$(grep -l "^Max file locks  *$mark" /proc/[0-9]*/limits)
  while [ "$found" != "$before" ]; do
    before=$found
    while read -r pid parent session _; do
      case $found in *" $pid "*) continue ;; esac
      case " $guarded " in *" $session "*) session=guarded ;; esac
      case "$found$marked =$session=" in
        *" $parent "* | *"/proc/$pid/"* | *=guarded=)
          found="$found$pid "
          kill -0 "$pid" || foreign=1
          ;;
      esac
    done <<ROWS
$rows
ROWS
  done
}

# shellcheck disable=SC2086
clean_up() {
  for _ in 1 2 3 4 5 6 7 8; do
    find_members
    [ "$found" != ' ' ] || break
    # sudo passes TERM on to a child that we may not signal. After KILL, that child would live on.
    if [ -n "$foreign" ]; then
      for leader in $guarded; do
        case $found in *" $leader "*) kill -KILL "$leader" ;; esac
      done
      kill -TERM $found
      sleep 1
    fi
    kill -KILL $found
  done
  rm -rf -- "$folder"
}
