# shellcheck shell=sh disable=SC2086,SC2154
# Defines clean_up, which ends a session whose host has gone. It reads these variables:
#   folder   the private folder
#   mark     the first digits of the session's marks
#   guarded  the ids of its OS sessions and process groups, separated by spaces
#   hurry    if not empty, the processes get no grace period

# Prints each live process: its id, parent, OS session, group, the mask of the signals that it
# catches (0 if unknown), and words that are the same for a process and its forks.
table() {
  if [ -r /proc/self/stat ]; then
    for file in /proc/[0-9]*/stat; do
      read -r line <"$file" || continue
      set -- ${line##*) }
      name=${line#*(}
      [ "$1" = Z ] || echo "${line%% *} $2 $4 $3 ${32} ${name%)*} ${26}"
    done
  else
    ps -A -o pid= -o ppid= -o pgid= -o state= -o args= | while read -r pid parent group state args; do
      case $state in Z*) ;; *) printf '%s\n' "$pid $parent $group $group 0 $args" ;; esac
    done
  fi
}

# Sets `found` to the session's processes, children first, and `rows` to the whole table. One that was found
# before is kept, though its parent has died. The watcher of a session inside this one is left out:
# it ends by itself, after its own cleaning up.
find_members() {
  known=$found found=' ' before='' rows=$(table)
  marked=$(grep -l "^Max file locks  *$mark" /proc/[0-9]*/limits)
  while [ "$found" != "$before" ]; do
    before=$found
    while read -r pid parent session group _ image; do
      case $found in *" $pid "*) continue ;; esac
      case $image in *"$watcher_name"*) continue ;; esac
      case " $guarded " in *" $session "* | *" $group "*) parent=own ;; esac
      case $known in *" $pid "*) parent=own ;; esac
      case " own$found$marked" in *" $parent "* | *"/proc/$pid/"*) found=" $pid$found" ;; esac
    done <<ROWS
$rows
ROWS
  done
}

# Stops the session's processes, so that none sees another end and runs more of its script.
freeze() {
  for _ in 1 2 3 4 5 6 7 8; do
    find_members
    [ "$found" != "$known" ] || break
    kill -STOP $found
  done
}

# Reads the session's pipes in the host's place, so that a process that prints as it ends is not
# killed for that. Sets `readers`.
read_pipes() {
  for pipe in "$folder"/*; do
    [ -p "$pipe" ] || continue
    { cat <&3 >/dev/null & } 3<>"$pipe"
    readers="$readers $!"
  done
}

# Asks the frozen processes to end. A program gets TERM. A shell might trap that and go on, so it gets
# signals that scripts leave alone, which end it through its EXIT trap. Bash catches SYS if it may have
# such a trap, and PROF only if the script traps everything; a shell that fails this test is killed.
ask_to_end() {
  shells='|' doomed=''
  while read -r pid _ _ _ _ image; do
    case " $guarded " in *" $pid "*) shells="$shells$image|" ;; esac
  done <<ROWS
$rows
ROWS
  while read -r pid _ _ _ caught image; do
    case $found in *" $pid "*) ;; *) continue ;; esac
    case $shells in
      *"|$image|"*)
        if [ "$caught" = 0 ]; then
          kill -USR2 "$pid"
        elif [ $((caught >> 26 & 17)) = 16 ]; then
          kill -FPE "$pid" && kill -USR2 "$pid"
        else
          doomed="$doomed $pid"
        fi
        ;;
      *) kill -TERM "$pid" ;;
    esac
  done <<ROWS
$rows
ROWS
  for pid in $found; do
    case "$doomed " in *" $pid "*) ;; *) kill -CONT "$pid" ;; esac
  done
  kill -KILL $doomed
}

# Takes a signal, and sends it to each guarded process group.
signal_groups() {
  for id in $guarded; do kill "-$1" "-$id"; done
}

clean_up() {
  signal_groups STOP
  found=' ' readers=''
  freeze
  if [ -z "$rows" ]; then
    # Processes cannot be listed here, so whole groups are all that can be reached.
    signal_groups TERM
    signal_groups CONT
    sleep 1
    signal_groups KILL
  elif [ "$found" != ' ' ] && [ -z "${hurry-}" ]; then
    read_pipes
    ask_to_end
  fi
  # The grace period is five seconds, in fifths, where sleep takes fractions.
  waited=0
  while [ "$found" != ' ' ] && [ -z "${hurry-}" ] && [ $waited -lt 25 ]; do
    sleep 0.2 || { sleep 1 && waited=$((waited + 4)); }
    waited=$((waited + 1))
    find_members
  done
  for _ in 1 2 3 4 5 6 7 8; do
    [ "$found" != ' ' ] || break
    kill -STOP $found
    kill -KILL $found
    find_members
  done
  kill -KILL $readers
  rm -rf -- "$folder"
}
