# shellcheck shell=bash disable=SC2154
# The helpers that connect FIFOs to the link. Each runs until it is killed.

# Sends what standard input holds now, after waiting for one byte. It fails at the end of input.
# A short burst is read byte by byte, which is quicker than a fork. `read` with a timeout would be
# simpler, but can drop a byte that arrives as the time runs out.
send_burst() {
  local byte text='' count=0 lines
  while IFS= read -r -d '' -n 1 byte; do
    case $byte in
      '') text+='\0' ;;
      $'\n') text+='\n' ;;
      \\) text+=$byte$byte ;;
      *) text+=$byte ;;
    esac
    read -r -t 0 || break
    if ((++count >= $1)); then
      send t "$id" "$text"
      lines=$(dd bs=65536 count=1 | base64)
      # shellcheck disable=SC2086
      printf "${token}b$id %s%s%s%s%s%s%s%s%s%s%s%s\n" $lines
      return 0
    fi
  done
  [[ $text ]] || return
  send t "$id" "$text" || :
}

# Sends everything that is written to an output FIFO, for one command after another. The host lets
# one stream at a time send raw bytes between the frames, which is as fast as the link.
pump_output() {
  local turn=0 raw_stream limit
  while [[ -p $folder/$id ]]; do
    limit=96
    while send_burst "$limit"; do
      limit=32
      read -r raw_stream <"$folder/raw"
      [[ $raw_stream != "$id.$turn" ]] || { send r "$id" && cat && break; }
    done <"$folder/$id" || [[ -p $folder/$id ]] || break
    send e "$id"
    ((++turn))
  done
  give_up "$folder/$id has been deleted"
}

# Sends an interpreter's replies, from descriptor 6. That is open for writing too, so it never ends.
# It was opened before the fork, since a FIFO that nobody has open drops what is written to it.
pump_replies() {
  while send_burst 128; do :; done <&6
}

# Feeds an input FIFO. Its standard input says where each block is: a short text follows at once,
# and anything else waits in one of two spools, which are open on descriptors 7 and 8.
feed_input() {
  local source size text pause
  exec <&6 6<>"$folder/$id" 7<"$folder/$id.7" 8<"$folder/$id.8"
  while read -r source size && [[ $source != end ]]; do
    if [[ $source == text ]]; then
      IFS= read -r -N "$size" text && printf %s "$text"
    else
      cat <&"$source"
    fi >&6
    send a "$id"
  done
  # A reading end keeps what is unread. A reader that opens the FIFO from now on waits for a
  # writer, so one comes and goes again and again.
  exec 7<"$folder/$id" 6>&-
  for pause in 1 1 2 2 4; do knock "0.00$pause"; done
  while knock 0.025; do :; done
}
knock() {
  read -r -t "$1" -u 5
  [[ -p $folder/$id ]] && : <>"$folder/$id"
}

# start_helper FUNCTION [ARGUMENT...] runs it in its own process group, on behalf of channel $id.
start_helper() {
  set -m
  {
    set +m
    note helper "$BASHPID"
    exec 3>&-
    # A helper outlives a dead link, until the session's processes have been stopped.
    trap : PIPE
    "$@"
  } </dev/null &
  set +m
  helpers[id]+=" $!"
}

make_fifos() {
  local error
  error=$(mkfifo -- "$@" 2>&1) || give_up "$error"
}

order_output() { make_fifos "$folder/$id" && start_helper pump_output; }
order_replies() { make_fifos "$folder/$id" && start_helper pump_replies 6<>"$folder/$id"; }
order_input() {
  make_fifos "$folder/$id"{,.blocks,.7,.8}
  start_helper feed_input 6<>"$folder/$id.blocks" 7<>"$folder/$id.7" 8<>"$folder/$id.8"
}

tell_feeder() {
  [[ -p $folder/$id.blocks ]] || give_up "$folder/$id.blocks has been deleted"
  printf '%s\n%s' "$1" "${2-}" 1<>"$folder/$id.blocks"
}
order_text() { tell_feeder "text ${#1}" "$1"; }
order_end() { tell_feeder end; }

# Takes a spool and a size. The block follows on the link, with one extra byte in front. `dd` holds
# it in memory for as long as the command reads nothing, so the link is never held up. It writes only
# when it has read everything, so the arrival of the extra byte says that the link is free again.
# shellcheck disable=SC2094
order_block() {
  local spool=$folder/$id.$1
  {
    dd bs="$2" count=1 iflag=fullblock <&0 >&7 3>&- 6<&- &
    exec 7>&-
    read -r -N 1 -u 6 || exit
  } 8<>"$spool" 6<"$spool" 7>"$spool" 8<&-
  tell_feeder "$1"
}

# Takes a marker, and writes it behind all that an output FIFO holds.
order_flush() {
  [[ -p $folder/$id ]] || give_up "$folder/$id has been deleted"
  printf %s "$1" 3>&- >"$folder/$id" &
}

order_raw() { echo "$id.$1" 1<>"$folder/raw"; }

# Takes STOP or CONT, which hold a stream back and let it flow.
order_flow() { kill -s "$1" -- "-${helpers[id]# }"; }

order_close() {
  local pid
  for pid in ${helpers[id]}; do
    note unhelper "$pid"
    kill -KILL -- "-$pid"
  done
  unset 'helpers[id]'
  # Opening the FIFO frees whoever waits for its other end.
  [[ ! -p $folder/$id ]] || { : <>"$folder/$id" && unused+=("$folder/$id"{,.blocks,.7,.8}); }
}

# Removes closed FIFOs once no order is waiting, so that closing many channels takes few forks.
remove_unused() {
  ((${#unused[@]})) || return
  ((${#unused[@]} < 400)) && read -r -t 0 && return
  rm -f -- "${unused[@]}"
  unused=()
}
