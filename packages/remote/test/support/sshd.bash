#!/bin/bash
# Runs an sshd as the child of the first process of new mount and PID namespaces, with its own
# accounts, sudoers, /run, /srv and /tmp. It all ends when standard input does.
# Usage: sshd.bash FOLDER SSHD [PATH_TO_KEEP_UNDER_TMP...]
set -eu
folder=$1 sshd=$2
shift 2

mount -t tmpfs -o mode=755 sshd-test /run
mkdir /run/sshd /run/tmp
mount -t tmpfs -o mode=1777 sshd-test /run/tmp
for path; do
  [[ $path == /tmp/* ]] || continue
  mkdir -p "/run$path"
  mount --bind "$path" "/run$path"
done
mount --rbind /run/tmp /tmp
mount --bind "$folder/passwd" /etc/passwd
mount --bind "$folder/sudoers" /etc/sudoers
mount --bind "$folder/pam" /etc/pam.d/sudo
mount -t tmpfs -o mode=755 sshd-test /srv

"$sshd" -D -e -f "$folder/sshd_config" </dev/null &
read -r || true
