# shellcheck shell=sh
# Serves one session from outside Node, and cleans up after it when the host's pipe closes.
folder=$1 mark=$2 leader=
trap '' HUP INT TERM PIPE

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
      case "$found$marked =$session=" in
        *" $parent "* | *"/proc/$pid/"* | *"=$leader="*)
          found="$found$pid "
          kill -0 "$pid" || foreign=1
          ;;
      esac
    done <<ROWS
$rows
ROWS
  done
}

while read -r verb words; do
  # shellcheck disable=SC2086
  case $verb in
    fifo) cd "$folder" && mkfifo -m 700 $words; echo "=$?" ;;
    mark) prlimit --pid "$leader" --locks="$words:"; echo "=0" ;;
    adopt) leader=$words ;;
  esac 2>&1
done

# shellcheck disable=SC2086
if [ -n "$leader" ]; then
  for _ in 1 2 3 4 5 6 7 8; do
    find_members
    [ "$found" != ' ' ] || break
    # sudo passes TERM on to a child that we may not signal. After KILL, that child would live on.
    if [ -n "$foreign" ]; then
      case $found in *" $leader "*) kill -KILL "$leader" ;; esac
      kill -TERM $found
      sleep 1
    fi
    kill -KILL $found
  done
fi
rm -rf -- "$folder"
