# shellcheck shell=bash disable=SC1090,SC1091,SC2016,SC2064,SC2034,SC2317,SC2089,SC2090
# Reads the user's login and interactive files in an interactive Bash that is then thrown away, and
# prints the state that they leave on descriptor 197. Takes the code that prints it, and the session's SHLVL.
# This is one group, so that all of it is parsed before the files can define an alias.
{
  sn_writer=$1
  sn_finish='\builtin unset -f exec exit logout; \builtin eval "$sn_writer" >&197'
  SHLVL=$2
  set --

  # `exec tmux` or `exec zsh` would take the shell's place, so it is passed over. In a subshell it is real.
  exec() { ((BASHPID == $$)) || builtin exec "$@"; }

  # The files may have set an EXIT trap of their own, such as one that ends the ssh-agent they started.
  exit() {
    ((BASHPID != $$)) || builtin trap -- "$sn_finish" EXIT
    builtin exit "$@"
  }
  logout() { exit "$@"; }
  trap -- "$sn_finish" EXIT
  # A failure under `set -e` exits without that function, but runs the ERR trap first.
  set -E
  trap '((BASHPID != $$)) || \builtin trap -- "$sn_finish" EXIT' ERR

  # Most login files read .bashrc themselves, and it must not be read twice. With -T, a DEBUG trap
  # runs inside each file.
  sn_has_bashrc=
  set -T
  trap '[[ ! ${BASH_SOURCE[0]-} -ef ~/.bashrc ]] || { sn_has_bashrc=1 && \builtin trap - DEBUG; }' DEBUG

  [[ ! -r /etc/profile ]] || builtin . /etc/profile
  for sn_file in ~/.bash_profile ~/.bash_login ~/.profile; do
    if [[ -r $sn_file ]]; then
      builtin . "$sn_file"
      builtin break
    fi
  done
  [[ $sn_has_bashrc || ! -r ~/.bashrc ]] || builtin . ~/.bashrc
  exit 0
}
