# shellcheck shell=bash disable=SC2015,SC2034,SC2128,SC2154,SC2178
# The end of a command: note how it ended, reply, and get ready for the next one.
# These functions are never defined in the shell. routines.ts says how they run.

# Follows a script in the command file, with the request's id in place of REQUEST_ID. If anything here
# fails, the file ends and sn_rescue replies.
sn_finish_script() {
  {
    sn_status=$PIPESTATUS sn_options=${sn_options:-$-} sn_idle=1 sn_id=REQUEST_ID
    # With the output closed, `trap -p` fails if there is a trap to print.
    builtin set +aemuvx +o history && builtin trap -p DEBUG RETURN >&- || {
      builtin enable eval
      sn_suspend
    }
  } >/dev/null 2>&1 &&
    # The streams are closed before the reply, so that the host finds them at EOF. Only a plain
    # `exec` does that for good, so a function of that name must be ruled out.
    ! builtin declare -f +i exec &&
    exec <&- >&- 2>&- &&
    sn_report &&
    sn_tidy ||
    builtin enable eval
}

# Replies in place of a command file that was left early: by `return`, a stop, or an error that takes
# Bash back to its top level. A command that never began, as when its file is gone, ends the shell.
sn_rescue() {
  sn_code=${sn_code:-$?}
  sn_note_leaving
  sn_repair
  [[ ${sn_status-} ]] && sn_report || builtin exit
  sn_tidy
}

# Notes that a script has left with the status sn_code, unless its end is known already.
sn_note_leaving() {
  [[ ${sn_idle-} ]] || {
    sn_status=${sn_status:-$sn_code} sn_idle=1
    sn_suspend
  }
}

# Turns off the options and traps that would act on the session's own code. The next script turns them
# back on. A RETURN trap that a function set for itself is dropped, as that function is being left.
sn_suspend() {
  sn_options=${sn_options:-$-}
  sn_repair
  builtin set +aemuvx +o history
  builtin trap -p DEBUG >&- ||
    sn_suspended_traps+=$({ builtin printf '\n\\builtin ' >&3 && builtin trap -p DEBUG >&3; } 3>&1 >/dev/null)
  ((${#BASH_LINENO[@]} > 2)) || builtin trap -p RETURN >&- ||
    sn_suspended_traps+=$({ builtin printf '\n\\builtin ' >&3 && builtin trap -p RETURN >&3; } 3>&1 >/dev/null)
  builtin trap - DEBUG RETURN
}

# Undoes `enable -n` and `alias` for the builtins and reserved words that the routines use.
sn_repair() {
  sn_enable_builtins
  builtin unalias '!' '{' '}' '[[' 'if' 'then' 'elif' 'else' 'fi' 'for' 'while' 'do' 'done' 'case' 'esac' \
    2>&- || builtin :
}

sn_enable_builtins() {
  builtin enable . : cd command declare disown echo eval exec exit export jobs kill local printf pwd \
    read return set shopt trap type ulimit unalias unset wait
}

# Tells the host how a script ended, and what it left of the session's traps. report.ts reads this.
# The pipe is opened for reading too, so that a shell whose host has died does not wait here.
sn_report() {
  {
    builtin echo "${sn_token}[$sn_id:$sn_status $sn_options $! ${SHELLOPTS@a} $sn_reason ${sn_suspended_traps:+1}" &&
      builtin trap -p EXIT ERR HUP INT TERM VTALRM &&
      builtin echo "]$sn_token"
  } 1<>"$sn_replies"
}

# Gets ready for the next command, while the host reads the reply.
sn_tidy() {
  sn_enable_builtins
  builtin declare -n 'BASH_SOURCE=sn_no_frames'
  # Like `trap -p`, this fails only if there is something to print.
  builtin alias || builtin unalias '!' '{' '}' '[[' || ((1))
  sn_status='' sn_code='' sn_options='' sn_reason='' sn_last_job=$!
  sn_mark_next
}

# Makes this command's id the mark of the next one's processes, and notes that it has replied.
sn_mark_next() {
  builtin ulimit -Sx "$((sn_mark + sn_id))" || ((1))
  sn_replied=([sn_id]='')
}

# Follows a subshell that was started under `set -m`, and so leads a process group, and that has stopped
# itself so that the shell would not wait for it. It goes on as a child that `jobs`, `wait` and `$!` do
# not see. A stop gives status 147 on Linux, and 145 on macOS.
sn_release_child() {
  if [[ $? == 14[57] ]]; then
    sn_repair
    {
      builtin printf '%s[%s:pid ' "$sn_token" "$sn_id"
      builtin jobs -p %%
      builtin printf ']%s' "$sn_token"
    } 1<>"$sn_replies"
    builtin kill -CONT %% && builtin disown %% || ((1))
  fi
  builtin set +m
}

# Turns `errtrace` off, and tells the host, if a file in sn_paths or a function in sn_callees may set an ERR
# trap or that option, or export SHELLOPTS. The subshell keeps BASH_REMATCH and the locale as they were.
sn_review_loan() {
  (
    builtin trap - ERR
    builtin shopt -u nocasematch
    LC_ALL=C sn_text=$( ((${#sn_callees[@]} == 0)) || builtin declare -f -- "${sn_callees[@]}")
    for sn_path in "${sn_paths[@]}"; do
      [[ ! -f $sn_path ]] || sn_text+=$'\n'$(<"$sn_path")
    done
    sn_pattern='errtrace|SHELLOPTS|set [-+a-zA-Z ]*-[a-zA-Z]*E|[^[:alnum:]_$]ERR([^[:alnum:]_]|$)'
    [[ ! $sn_text =~ $sn_pattern ]]
  ) 2>&- || {
    builtin set +E
    builtin printf '%s[%s:unlent ]%s' "$sn_token" "$sn_id" "$sn_token" 1<>"$sn_replies"
  }
}
