# shellcheck shell=bash disable=SC2034,SC2094,SC2128,SC2154,SC2178
# Sets a new Bash up. The host puts the values of sn_token, sn_mark, sn_private, sn_requests, sn_replies,
# sn_file and sn_id before this, with the routines, and sn_options, which is how `$-` and SHELLOPTS began.
builtin unset -f builtin exec

# Scripts must see `bash` as $0 and BASH_SOURCE, and not a private path. Bash lets BASH_SOURCE be changed
# only if it came from the environment, and before 5.0 it lets nothing change $0. Where either is amiss,
# it starts again from a folder in which the request pipe is named `bash`.
((BASH_VERSINFO[0] < 5)) || BASH_ARGV0=bash
if [[ $0 != bash ]] || ! builtin unset BASH_SOURCE; then
  sn_inherited=(BASH_SOURCE=)
  [[ ${SHELLOPTS@a} != *x* ]] || sn_inherited+=("SHELLOPTS=${sn_options[1]}")
  builtin set -- "$sn_requests" "$PWD" "${OLDPWD-}"
  builtin command -p mkdir "$sn_file.start" && builtin command -p ln -s "$1" "$sn_file.start/bash" &&
    builtin cd "$sn_file.start" && exec /usr/bin/env "${sn_inherited[@]}" "$BASH" bash "$@"
  builtin exit
fi
if (($#)); then
  builtin cd -- "$2" || builtin exit
  builtin command -p rm -r "$sn_file.start"
  builtin unset OLDPWD
  builtin export "OLDPWD${3:+=$3}"
  builtin set --
fi

# Bash would push the command file's path on BASH_SOURCE. So that names no array until the file has begun.
sn_script_frames=(bash bash) sn_signals=({0..64})
builtin declare -r sn_script_frames sn_signals
builtin declare -n BASH_SOURCE=sn_no_frames

# Where a path leads to what a descriptor has open, if anywhere. On macOS it leads only to a likeness.
sn_descriptor_folder=''
for sn_path in /proc/self/fd /dev/fd; do
  ! { [[ / -ef $sn_path/3 ]]; } 3</ || sn_descriptor_folder=$sn_path
done

# What is known of the running script. These are arrays because `set -a` cannot export an array.
#   sn_id               The request's id.
#   sn_idle             Empty while a script runs. A script that unsets every variable leaves it so.
#   sn_status, sn_code  The script's status once it has ended, and the status of the last step.
#   sn_options          Its `$-` at that moment.
#   sn_reason           Why a trap left it: stop, error, signal or exit.
#   sn_last_job         `$!` from before it began.
#   sn_suspended_traps  The code that sets its DEBUG and RETURN traps again.
builtin declare -a sn_id sn_idle sn_status sn_code sn_reason sn_last_job sn_suspended_traps
sn_idle=1 sn_status=0
builtin declare -r +x sn_bash="$BASH" sn_token sn_mark sn_private sn_requests sn_replies sn_file sn_descriptor_folder
# The traps tell the shell from its subshells by BASHPID, which only Bash 4.4 keeps from being unset.
builtin declare -r BASHPID
builtin shopt -s expand_aliases
builtin eval "$sn_arm_traps"

# Once it has had an EXIT trap, Bash catches every fatal signal. A substitution keeps those handlers
# and a `( )` subshell drops them, which is how the host tells the two apart during a stop.
builtin trap : EXIT
builtin trap - EXIT

# Between commands the standard streams are closed. Bash then has none to save while a command's are
# open, so no descriptor is taken from scripts, and its own notices and traces go nowhere.
exec <&- >&- 2>&-
builtin printf '%s[%s:pid %s]%s' "$sn_token" "$sn_id" "$$" "$sn_token" 1<>"$sn_replies"
builtin eval "$sn_rescue"
