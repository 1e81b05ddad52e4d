# shellcheck shell=bash disable=SC1083,SC2015,SC2034,SC2154
# The probe, and one command's own folder and variables.
# These functions are never defined in the shell. routines.ts says how they run.

# Follows a request that is slow to answer, and is followed by a line that is a syntax error. A shell that
# can no longer run commands or reply does not get to remove that line, and so exits.
sn_probe() {
  [[ ! -p $sn_replies ]] || ! builtin echo "${sn_token}[$sn_id:!]$sn_token" 1<>"$sn_replies" ||
    builtin read -r -N 2 'sn_unused[0]' <"$sn_requests"
}

# Enters sn_folder, if it is not empty, and runs sn_changes, which sets the variables in sn_names. If it
# cannot, it tells the host why.
sn_enter() {
  sn_refused=''
  for sn_name in "${sn_names[@]}"; do
    [[ ! -R $sn_name && ${!sn_name@a} != *[aAr]* ]] || sn_refused=$sn_name
  done
  # From a deleted folder, `cd` warns though it succeeds. So only a second try may speak.
  [[ ! $sn_refused ]] && { [[ ! $sn_folder ]] || builtin cd -- "$sn_folder" 2>&-; } && builtin eval "$sn_changes" ||
    sn_refuse && ((1))
}

# Says why sn_enter failed, and fails.
sn_refuse() {
  {
    builtin printf '%s[%s:refused ' "$sn_token" "$sn_id"
    [[ ! $sn_refused ]] || builtin printf '%s is read-only, an array or a reference' "$sn_refused"
    [[ $sn_refused ]] || builtin cd -- "$sn_folder" || ((1))
    builtin printf ']%s' "$sn_token"
  } 1<>"$sn_replies" 2>&1
  sn_status=1
  ((0)) && ((1))
}

# Notes what sn_leave needs to undo sn_enter. A descriptor leads back to a folder that is renamed meanwhile.
sn_remember() {
  sn_borrowed=() sn_saved=() sn_home=()
  for sn_name in "${sn_names[@]}" ${sn_folder:+"OLDPWD"}; do
    [[ -R $sn_name || ${!sn_name@a} == *[aAr]* ]] || {
      sn_borrowed+=("$sn_name")
      [[ ! -v $sn_name ]] || sn_saved+=("-g${!sn_name@a}" "$sn_name=${!sn_name}")
    }
  done
  [[ ! $sn_folder ]] || {
    [[ ${PWD-} -ef . ]] && sn_home=("$PWD") || sn_home=("$(builtin pwd -P || builtin printf %s "${PWD-}")")
    [[ ! $sn_descriptor_folder || ! -r . ]] || builtin declare -f +i exec || exec {sn_home[1]}<.
  }
}

# Brings back the folder and the variables from before sn_enter.
sn_leave() {
  ((${#sn_home[@]} == 0)) || sn_go_home
  builtin unset -n -- "${sn_borrowed[@]}" || ((1))
  builtin unset -v -- "${sn_borrowed[@]}" || ((1))
  for ((sn_index = 0; sn_index < ${#sn_saved[@]}; sn_index += 2)); do
    builtin declare "${sn_saved[sn_index]}" -- "${sn_saved[sn_index + 1]}" || ((1))
  done
  sn_saved=() sn_changes=''
}

# Returns to sn_home: by its path if that is still the same folder, or else to where it was moved.
sn_go_home() {
  builtin cd -- "${sn_home[0]}" && [[ ! ${sn_home[1]-} || . -ef $sn_descriptor_folder/${sn_home[1]} ]] ||
    sn_find_home
  [[ ! ${sn_home[1]-} ]] || builtin declare -f +i exec || exec {sn_home[1]}<&-
}

sn_find_home() {
  [[ ${sn_home[1]-} ]] && builtin cd -P "$sn_descriptor_folder/${sn_home[1]}" && builtin pwd -P >/dev/null ||
    sn_enter_lost_folder
}

# Enters the path sn_home, whose folder has been deleted. Bash learns a path only by entering it, and
# without one `$(pwd)/x` would be `/x`. So the folder is made for a moment: there if it can be, and
# otherwise in the private folder.
sn_enter_lost_folder() {
  sn_repair
  for sn_path in "${sn_home[0]}" "$sn_private/deleted"; do
    ! builtin cd -- "$sn_path" || builtin break
    sn_missing=() sn_parent=$sn_path
    while [[ $sn_parent == /?* && ! -e $sn_parent ]]; do
      sn_missing+=("$sn_parent")
      sn_parent=${sn_parent%/*}
    done
    builtin command -p mkdir -p -- "$sn_path" && builtin cd -- "$sn_path" || builtin continue
    builtin command -p rmdir -- "${sn_missing[@]}" || ((1))
    builtin break
  done
  [[ $PWD == "$sn_path" ]] || builtin exit
  PWD=${sn_home[0]}
}
