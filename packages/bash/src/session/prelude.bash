# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# Sourced once, after the host has set sn_token, sn_mark, sn_requests, sn_replies and sn_s (the script file).
# sn_at describes the running command: the function that is to follow it, whether a stop may unwind
# it, its status, its last options, a long script's text, and whether `set -e` unwound it. `set -a`
# cannot export an array.

unset -f builtin exec

# Notes a script's status and options, and leaves the script file with no RETURN trap run: a builtin
# that is given too many arguments goes back to the top level.
sn_quit() {
  sn_at[1]=0 sn_at[2]=$1 sn_at[3]=${sn_at[3]-$2}
  builtin set +emuvx +o history
  builtin shift 1 2 || { builtin enable shift && builtin shift 1 2; }
}

# Takes the id of a command that has replied, and makes that the mark of the next one's processes.
sn_next() {
  builtin set +emuvx
  builtin ulimit -Sx "$((sn_mark + $1))" || ((1))
  sn_at=()
}

# Takes the id of a command that has not replied, replies, and undoes what it did to the session's own
# workings. The shell exits if the command never began, as when the script file has been deleted.
sn_end() {
  sn_at[2]=${sn_at[2]-$?} sn_at[3]=${sn_at[3]-$-} sn_at[1]=${sn_at[1]:+0}
  builtin enable . : cd command declare echo eval exec export kill local printf pwd read return set \
    shift trap ulimit unalias unset
  builtin set +emuvx +o history
  # If FUNCNEST allows no call from here, the request is dropped now, and not half-way through tidying.
  sn_code 0
  [[ ${sn_at[1]} ]] &&
    builtin echo "${sn_token}[$1:${sn_at[2]} ${sn_at[3]} $!]$sn_token" >|"$sn_replies" || builtin exit
  builtin unalias '!' '{' '}' '[[' || builtin :
  builtin trap -- "$sn_on_stop" VTALRM
  [[ ! ${sn_at[5]-} ]] || sn_recover
  sn_next "$1"
  # With the output closed, `trap -p` fails if there is a trap to print. DEBUG and RETURN traps are
  # put aside until the next script, which starts with sn_resume.
  if ! builtin trap -p DEBUG RETURN; then
    sn_traps=("${sn_traps-}$({ builtin trap -p DEBUG RETURN >&3; } 3>&1 >/dev/null)"$'\n')
    sn_resume=('{ \builtin eval "sn_traps=() sn_resume=();$sn_traps";} 2>&-;')
    builtin trap - DEBUG RETURN
  fi
  if [[ -o errtrace ]] && builtin trap -p ERR; then sn_arm ''; fi
}

# After a `return` from a signal's trap, Bash before 5.2 takes itself to be still in it, which spoils
# BASH_COMMAND and a bare `return`. The end of another trap clears that: in 5.1, only a CHLD trap's.
sn_recover() {
  builtin kill -VTALRM "$$"
  ((BASH_VERSINFO[0] == 5 && BASH_VERSINFO[1] == 1)) || builtin return 0
  sn_last=("$(builtin trap -p CHLD)")
  builtin trap '((1))' CHLD
  (builtin :)
  # Runs the trap for any other child that ended meanwhile. Removed while pending, it crashes Bash.
  builtin kill -VTALRM "$$"
  builtin trap - CHLD
  builtin eval "${sn_last[0]:+\\builtin ${sn_last[0]}}"
}

# Takes what `trap -p ERR` printed, and brings the session's trap back unless a script has its own.
sn_arm() { [[ $1 && $1 != *sn_halt* ]] || { builtin set -E && builtin trap -- "$sn_on_error" ERR; }; }

# Takes the id of a request that is slow to answer, and says that it is over. Then comes a line that is a
# syntax error. A shell that can no longer run commands or reply does not get to remove it, and so exits.
sn_probe() {
  [[ ! -p $sn_replies ]] || ! builtin echo "${sn_token}[$1:!]$sn_token" >|"$sn_replies" ||
    builtin read -r -N 2 'sn_last[0]' <"$sn_requests"
}

sn_code() { builtin return "$1"; }

builtin declare -frt sn_end
builtin declare -fr sn_next sn_probe sn_recover sn_quit sn_arm sn_code
builtin declare -r +x sn_token sn_mark sn_requests sn_replies sn_s
builtin shopt -s expand_aliases

# Between commands the standard streams are closed. Bash then has none to save while a command's are
# open, so no descriptor is taken from scripts, and its own notices and traces go nowhere.
exec <&- >&- 2>&-
