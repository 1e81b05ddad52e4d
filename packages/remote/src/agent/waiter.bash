# shellcheck shell=bash disable=SC2154
# Runs on a terminal's own connection, where it leads the OS session that the terminal controls. It
# says where it is, and then becomes the command's Bash. The host's words come on descriptor 5, each
# ended by a NUL. That FIFO ends with the main link, so a waiter is never left behind.

receive() { IFS= read -r -d '' -u 5 "$1" || exit; }

set -f
unset -v TMOUT CDPATH POSIXLY_CORRECT words
take_environment : 2>/dev/null
for name in token columns rows; do receive "$name"; done
# A login's rc file may have changed the modes.
stty sane cols "$columns" rows "$rows" || exit
read_stat $$
send s 0 "$$ ${fields[19]} $(readlink "/proc/$$/fd/0")"

receive count
words=()
while ((${#words[@]} < count)); do
  receive word
  words+=("$word")
done
become_program "${words[@]}"
