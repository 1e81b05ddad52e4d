# shellcheck shell=bash disable=SC1083,SC2015,SC2034,SC2119,SC2120,SC2128,SC2154,SC2178,SC2317
# A guarded command's standby, its `exit` and its EXIT trap.
# These functions are never defined in the shell. routines.ts says how they run.

# Prints the options and traps that a guarded command must leave as they were. guard/settings.ts reads this.
sn_print_settings() {
  sn_refresh_options
  builtin printf '%s\0' "$SHELLOPTS" "$BASHOPTS" "${sn_suspended_traps-}"
  builtin trap -p
}

# Variables such as GLOBIGNORE change options, but BASHOPTS shows that only after the next `shopt`.
sn_refresh_options() {
  sn_repair
  builtin shopt -q mailwarn && builtin shopt -s mailwarn || builtin shopt -u mailwarn
}

# Brings back the options in sn_settings, and leaves only the session's traps.
sn_reset_settings() {
  sn_refresh_options
  builtin trap - "${sn_signals[@]}" ERR || ((1))
  # POSIX mode changes some options of `shopt`, and `extdebug` changes some of `set`, so those come twice.
  [[ $SHELLOPTS == "${sn_settings[0]}" && $BASHOPTS == "${sn_settings[1]}" ]] || builtin eval "
    builtin shopt -uo ${SHELLOPTS//:/ }; builtin shopt -so ${sn_settings[0]//:/ }
    builtin eval \"builtin shopt -u \${BASHOPTS//:/ }\"; builtin shopt -s ${sn_settings[1]//:/ }
    builtin shopt -uo errtrace functrace; builtin shopt -so ${sn_settings[0]//:/ }" || ((1))
  sn_suspended_traps=${sn_settings[2]} sn_guarded=''
  sn_arm_traps
}

# Is the standby: a fork that holds the state from before the command. It writes that out if it reads a
# line, and ends if its input does. It keeps none of the script's descriptors, so no lock or pipe stays open.
sn_stand_by() {
  builtin declare -f +i exec && sn_exec='command' || sn_exec=''
  sn_options=$-
  builtin set +f
  sn_descriptors=("${sn_signals[@]}" 200)
  [[ ! $sn_descriptor_folder ]] || sn_descriptors=("$sn_descriptor_folder"/*)
  for sn_descriptor in "${sn_descriptors[@]##*/}"; do
    [[ $sn_descriptor == [012] ]] || builtin eval "${sn_exec:+\\command }\\exec $sn_descriptor>&-" || ((1))
  done
  [[ $sn_options != *f* ]] || builtin set -f
  builtin kill -STOP 0
  builtin set +m
  ! builtin read -r 'sn_unused[0]' || builtin eval "$sn_write_state"
}

# Makes `exit` leave the script, as a stop does, and keep the shell. In a subshell or in another Bash it
# is the builtin. POSIX mode allows no such function, and a script's own is left alone.
sn_intercept_exit() {
  sn_guarded=1
  [[ -o posix ]] || builtin declare -f +i exit || exit() {
    # The test is silent, and leaves `set -x` off, so that a trace shows only `exit`.
    if {
      sn_event=("$?" exit) && [[ $BASHPID == "$$" && ${sn_guarded-} ]] && sn_note_exit || ! builtin set +x
    } >/dev/null 2>&1; then
      (($# == 0)) || { (builtin exit "$@") && sn_status=0 || sn_status=$?; }
      sn_unwind
    fi
    # This brings `$?` back, for an `exit` with no argument.
    (($#)) || (builtin exit "$sn_event") && builtin exit "$@"
    builtin exit
  }
}

# Inside the script's EXIT trap, `exit` with no argument keeps the status from before the trap.
sn_note_exit() {
  sn_status=${sn_earlier_status-} sn_idle=''
  sn_note_event
}

# Runs the script's EXIT trap, once, with the script's options and status. As in Bash, it sees the local
# variables of the function that ended the script. It runs in a function so that it too can be left.
sn_run_exit_trap() {
  builtin trap -p EXIT >&- 2>&- || {
    builtin eval "sn_trap=($(builtin trap -p EXIT))"
    builtin trap - EXIT
    sn_exit_status() {
      builtin unset -f sn_exit_status
      builtin return "$sn_earlier_status"
    }
    sn_exit_trap() {
      builtin unset -f sn_exit_trap
      builtin local 'sn_idle=' "sn_flags=${sn_options//[^aeux]/}" "sn_earlier_status=$sn_status"
      # A stop lets the trap finish. The host is told, so that it spares the trap's programs.
      [[ ${sn_reason-} != stop ]] || {
        sn_idle=1
        builtin printf '%s[%s:cleaning ]%s' "$sn_token" "${sn_id-}" "$sn_token" 1<>"$sn_replies"
      }
      # If the trap is itself left, by `exit` or under `set -e`, that gives the status.
      sn_status=''
      ! builtin eval "{ builtin set +m ${sn_flags:+-$sn_flags}; sn_exit_status && ((1)); } 2>&-; ${sn_trap[2]}"
      { sn_status=$sn_earlier_status && builtin set +aemuvx; } 2>&-
    }
    # In POSIX mode, `trap -p` prints a dash for a trap that is not set.
    [[ ${sn_trap[2]} == - ]] || sn_exit_trap "$@" || ((1))
    builtin unset -f sn_exit_trap sn_exit_status
  }
}
