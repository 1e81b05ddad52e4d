# shellcheck shell=sh disable=SC2034
# Serves one session from outside Node, and cleans up after it when the host's pipe closes.
# The definition of clean_up is put before this text.
folder=$1 mark=$2 guarded=' '
trap '' HUP INT TERM PIPE

while read -r verb words; do
  # shellcheck disable=SC2086
  case $verb in
    fifo) cd "$folder" && mkfifo -m 700 $words; echo "=$?" ;;
    guard) guarded="$guarded$words " ;;
    unguard) guarded="${guarded%% "$words" *} ${guarded#* "$words" }" ;;
  esac 2>&1
done
clean_up
