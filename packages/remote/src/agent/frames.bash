# shellcheck shell=bash disable=SC2154
# How the agent talks. Many processes share its standard output, so each message is one frame: a
# single line, short enough to be one atomic write under any C library (1,024 bytes).

# send KIND ID [TEXT] sends one frame. The text has no line break.
send() { printf '%s%s%s %s\n' "$token" "$1" "$2" "${3-}"; }

# send_text KIND ID TEXT sends up to 400 bytes of any text, with its line breaks escaped.
send_text() {
  local escaped=${3//\\/\\\\}
  send "$1" "$2" "${escaped//$'\n'/\\n}"
}

# answer TEXT... adds values of any length to the answer for the call that is being served.
answer() {
  local value offset
  for value; do
    for ((offset = 0; ${#value} - offset > 400; offset += 400)); do
      send_text p "$id" "${value:offset:400}"
    done
    send_text v "$id" "${value:offset}"
  done
}

# give_up REASON tells the host why the session cannot go on, and ends this process.
give_up() {
  send_text f 0 "${1:0:400}"
  exit 1
}
