#!/bin/sh
# Runs a command as the throwaway user "tester", whose password is "opén sesame 7", in a private
# mount namespace with its own accounts, sudoers and tickets. The machine's own are left alone.
# Needs root. Usage: sandbox.sh COMMAND [ARGUMENT...]
#
# SANDBOX_RULES   The sudoers text. By default, tester may run anything after giving the password.
# SANDBOX_ACCESS  If set, tester can open any file, such as the private folder of a host that is root.
# SANDBOX_AUTH    One more line for PAM, which runs after a right password.
# SANDBOX_PROC    If set, the options for a /proc of its own, such as hidepid=2.
#
# The PAM stack is Debian's, with pam_faillock added. Each failed authentication
# adds a record of 64 bytes to /run/faillock/tester. No success clears them, so tests can count them all.
set -eu
if [ -z "${SANDBOX_ENTERED-}" ]; then
  SANDBOX_ENTERED=1 exec /usr/bin/unshare --mount --propagation private /bin/sh "$0" "$@"
fi
unset SANDBOX_ENTERED
path=$PATH
PATH=/usr/sbin:/usr/bin:/sbin:/bin

mount -t tmpfs -o mode=755 sandbox /run
[ ! -d /var/lib/sudo ] || mount -t tmpfs -o mode=711 sandbox /var/lib/sudo

[ -z "${SANDBOX_PROC-}" ] || mount -t proc -o "$SANDBOX_PROC" proc /proc
mkdir /run/faillock

# Hides a file behind the text on standard input.
replace() {
  cat >"/run/${1##*/}"
  chmod "$2" "/run/${1##*/}"
  mount --bind "/run/${1##*/}" "$1"
  rm "/run/${1##*/}"
}

replace /etc/passwd 644 <<'END'
root:x:0:0::/root:/bin/sh
tester:x:64001:64001::/:/bin/sh
other:x:64002:64002::/:/bin/sh
END
replace /etc/group 644 <<'END'
root:x:0:
tester:x:64001:
other:x:64002:
END
replace /etc/shadow 600 <<'END'
root:*:19000::::::
tester:$6$throwaway$YLbRNTt2fRnAKABCROvxBHMPf313cH9ZQYThAF7e2B5POvlk1KdQOj4Egq1waLLk2vrk39/FOEMcZw55QAxPn.:19000::::::
other:*:19000::::::
END
replace /etc/pam.d/sudo 644 <<END
session required pam_limits.so
auth required pam_faillock.so preauth silent deny=20 nodelay
auth [success=2 default=ignore] pam_unix.so nullok nodelay
auth [default=die] pam_faillock.so authfail deny=20 nodelay
auth requisite pam_deny.so
auth required pam_permit.so
${SANDBOX_AUTH-}
@include common-account
@include common-session-noninteractive
END
replace /etc/sudoers 440 <<END
Defaults env_reset, !fqdn, !syslog, !mail_no_user, secure_path="$PATH"
${SANDBOX_RULES-tester ALL=(ALL:ALL) ALL}
END

access=${SANDBOX_ACCESS:++dac_override}
unset SANDBOX_RULES SANDBOX_ACCESS SANDBOX_AUTH SANDBOX_PROC
PATH=$path
exec /usr/bin/setpriv --reuid tester --regid tester --init-groups \
  --inh-caps "${access:--all}" --ambient-caps "${access:--all}" "$@"
