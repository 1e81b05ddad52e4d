# shellcheck shell=bash disable=SC2016,SC2034
# The traps that leave a script after a stop or a failure under `set -e`. Sourced with the prelude.

# A trap can return from one function or file. To leave them all, it has the signal sent again from
# a substitution that has closed its output, so that the trap runs next in the caller, before any
# other command or redirection. sn_halt fails once the script file is the only frame left.
sn_halt() {
  sn_at[1]=1 sn_at[3]=${sn_at[3]-$-}
  builtin set +e
  builtin trap - DEBUG RETURN
  ((${#BASH_SOURCE[@]} > 3)) || ! sn_at[1]=0
}
sn_again() {
  builtin enable exec kill
  builtin unset -f exec
  exec >&-
  builtin kill -VTALRM "$$"
}

# A return from Bash 5.3's `${ ...; }` or `${| ...; }` goes on with the command around it, so the shell
# must end instead. The first saves the output on the highest free descriptor, which is 254 while the
# requests are on 255 and the limit allows it. The second has a local REPLY.
sn_outside() {
  builtin enable local read
  ! builtin : >&254 && builtin read -r -N 0 -u 255 'sn_last[0]' 254</dev/null
}

# The shell must also end if FUNCNEST has no room for one more call, since that error drops the trap.
sn_unwind='{ { [[ ${FUNCNEST-} != *[1-9]* ]] || \builtin test "$((${#BASH_SOURCE[@]} - 2))" -lt "$FUNCNEST"; } && '
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 503)); then
  sn_unwind+='sn_outside && ! \builtin local -p REPLY >/dev/null && '
fi
sn_unwind+='{ sn_halt && sn_=$(sn_again) \builtin return 0 || \builtin return 0 || ((1)); }; }; } 2>&-'
sn_on_stop='{ [[ ${sn_at[1]-} != 1 || ! ${sn_at[2]:=$?} ]] || '$sn_unwind
sn_on_stop+=' || { [[ ! ${sn_at[5]-} ]] || \builtin exit "${sn_at[2]}"; \builtin kill -9 "$$"; }'
sn_on_error='{ [[ ! -o errexit || $BASHPID != "$$" || ! ${sn_at[2]:=$?} || ! ${sn_at[5]:=1} ]] || '$sn_unwind

builtin declare -frt sn_halt
builtin declare -fr sn_again sn_outside
builtin declare -r +x sn_unwind sn_on_stop sn_on_error
builtin set -E
builtin trap -- "$sn_on_error" ERR
