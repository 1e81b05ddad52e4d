# shellcheck shell=sh disable=SC2034,SC2154
# Serves one session from outside Node, and cleans up after it when the host's pipe closes.
# The definition of clean_up is put before this text.
folder=$1 mark=$2 guarded=' ' hurry=''
trap '' HUP INT TERM PIPE
# If the host itself runs in a session, that finds this process by its name and sends it USR1.
trap 'hurry=1' USR1
[ ! -e /proc/self/comm ] || printf %s "$watcher_name" >/proc/self/comm

while read -r verb words; do
  # shellcheck disable=SC2086,SC3045
  case $verb in
    # Without /proc, the C library fails to set the mode of a FIFO that it has made.
    fifo) cd "$folder" && { mkfifo -m 700 $words || chmod 700 $words; }; echo "=$?" ;;
    # Shells differ in their letter for the limit on file locks.
    marks) (ulimit -Sx "$words" || ulimit -Sw "$words"); echo "=$?" ;;
    guard) guarded="$guarded$words " ;;
    unguard) guarded="${guarded%% "$words" *} ${guarded#* "$words" }" ;;
    hold) eval "command exec ${words% *}<>\"\$folder/${words#* }\"" ;;
    release) eval "exec $words<&-" ;;
  esac 2>&1
done
clean_up
