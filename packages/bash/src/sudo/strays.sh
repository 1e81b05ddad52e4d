# shellcheck shell=sh
# Fails if a process that an elevated command left may still be running. Takes the command's tag, and
# the time from which to look, in milliseconds since boot.
#
# Such a process has the tag and its parent has not. One that is sudo, or has a mark, is accounted
# for by the session that started it.
tag=$1 since=$2

# shellcheck disable=SC2013
for file in $(grep -l "^0*$tag\$" /proc/[0-9]*/coredump_filter); do
  folder=${file%/*}
  read -r line <"$folder/stat" || continue
  case $line in *"(sudo) "*) continue ;; esac
  # shellcheck disable=SC2086
  set -- ${line##*) }
  [ "${20}0" -ge "$since" ] || continue
  grep -q "^0*$tag\$" "/proc/$2/coredump_filter" && continue
  grep -q '^Max file locks  *unlimited' "$folder/limits" && exit 1
done
exit 0
