# shellcheck shell=bash disable=SC2015,SC2034,SC2128,SC2154,SC2178
# The session's traps, which leave a script and keep the shell: after a stop, a failure under `set -e`,
# or a signal that a child sent to its whole process group.
# These functions are never defined in the shell. routines.ts says how they run.

# Each trap has two steps. The first runs with its output discarded, so that `set -x` and DEBUG traps show
# nothing of it. If it cannot run, as under a tiny `ulimit -n`, the shell ends so that the script does.
sn_on_stop() {
  { sn_event=("$?" stop); sn_note_event; } >/dev/null 2>&1 || builtin kill -9 $$; sn_unwind
}

sn_on_hup() {
  { sn_event=(129 signal); sn_note_event; } >/dev/null 2>&1 || builtin kill -9 $$; sn_unwind
}

sn_on_term() {
  { sn_event=(143 signal); sn_note_event; } >/dev/null 2>&1 || builtin kill -9 $$; sn_unwind
}

# Bash may run an INT trap while it is still waiting for a child, and cannot safely `return` from there.
# So INT ends the shell if a script is running in it, as it ends `bash file`.
sn_on_int() {
  { [[ ${sn_idle-} ]]; } >/dev/null 2>&1 || builtin exit 130
}

# Bash runs the ERR trap just before `set -e` ends the shell. A subshell is left to end.
sn_on_error() {
  ! { sn_event=("$?" error); [[ -o errexit && $BASHPID == "$$" ]] && sn_note_event; } >/dev/null 2>&1 || sn_unwind
}

# Keeps the status and the reason of the first event in a script. Between scripts, events are ignored.
sn_note_event() {
  [[ ${sn_idle-} || ${#BASH_LINENO[@]} == 1 ]] || {
    sn_status=${sn_status:-${sn_event[0]}} sn_reason=${sn_reason:-${sn_event[1]}}
    sn_suspend
  }
}

# Leaves the current function or sourced file, and sees to it that its caller is left in turn.
# A jump to the top level would be simpler, but Bash would then take itself to be still in the trap.
sn_unwind() {
  [[ ${sn_idle-} || ${#BASH_LINENO[@]} == 1 ]] || {
    [[ $sn_reason != stop || $! == "${sn_last_job-}" ]] || sn_await_host
    sn_check_substitution
    [[ ! ${sn_guarded-} || ${FUNCNAME-} == exit ]] || sn_run_exit_trap
    # The outermost frame is the command file, above the top level.
    if ((${#BASH_LINENO[@]} == 2)); then
      sn_idle=1
      builtin return 0
    fi
    builtin trap -- "$sn_on_stop" VTALRM
    # The word `return` comes from the subshell, so a shell that cannot start one does not return.
    builtin "$(sn_signal_again)" 0 2>&- || sn_give_up
  }
}

# Leaving closes the script's redirections, and a reader such as `>(read; rest)` would take that for the
# end of its input, and go on. So a script that has started anything in the background waits here, until
# the host has signalled its processes.
sn_await_host() {
  sn_idle=1
  builtin printf '%s[%s:leaving ]%s' "$sn_token" "${sn_id-}" "$sn_token" 1<>"$sn_replies"
  builtin kill -STOP "$$"
  sn_last_job=$! sn_idle=''
}

# Runs in a substitution. Once its output is closed, the shell only waits for it, and runs no trap. So
# the stop trap runs just after the `return`: in the caller, before any other command or redirection.
sn_signal_again() {
  builtin echo return
  builtin unset -f exec
  exec >&-
  builtin kill -VTALRM "$$"
}

# A `return` from Bash 5.3's `${ ...; }` or `${| ...; }` goes on with the command around it, so the shell
# must end instead. No variable shows them. The first saves the output on the highest free descriptor,
# which is 254 while the requests are on 255 and the limit allows it. The second has a local REPLY.
sn_check_substitution() {
  ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 503)) || {
    ! builtin : >&254 && builtin read -r -N 0 -u 255 'sn_unused[0]' 254</dev/null &&
      ! builtin local -p REPLY >/dev/null
  } 2>&- || sn_give_up
}

# Ends the shell, since the script cannot be left safely. After a stop, not even an EXIT trap may run.
sn_give_up() {
  [[ $sn_reason == stop ]] || builtin exit "$sn_status"
  builtin kill -9 "$$"
}

# Runs once a script has been left from a trap, and its processes have ended.
sn_recover() {
  # Bash before 5.2 takes itself to be still in that trap, which spoils BASH_COMMAND and a bare `return`.
  # The end of another trap clears that: in 5.1, only the end of a CHLD trap.
  builtin kill -VTALRM "$$"
  if ((BASH_VERSINFO[0] == 5 && BASH_VERSINFO[1] == 1)); then
    sn_child_trap=("$(builtin trap -p CHLD)")
    builtin trap '((1))' CHLD
    (builtin :)
    # This runs the trap for any other child that ended meanwhile. Removed while pending, it crashes Bash.
    builtin kill -VTALRM "$$"
    builtin trap - CHLD
    builtin eval "${sn_child_trap:+\\builtin $sn_child_trap}"
  fi
  # After it has waited for a child, Bash reports the jobs that were killed. Here that goes nowhere.
  (builtin :)
  # Bash notes that a signal came during `wait`, and would end the next `wait` at once. This uses that up.
  builtin wait 1 || builtin :
}

# Sets all of the session's traps.
sn_arm_traps() {
  builtin trap -- "$sn_on_stop" VTALRM
  builtin trap -- "$sn_on_hup" HUP
  builtin trap -- "$sn_on_int" INT
  builtin trap -- "$sn_on_term" TERM
  builtin trap -- "$sn_on_error" ERR
}
