#!/bin/sh
# Runs a command on an imitation of another system. Start it as root, in a private mount namespace.
# Usage: enter.sh SYSTEM FOLDER COMMAND [ARGUMENT...]
# FOLDER is an empty one that it may mount on, beside the files of the test.
# OUTER_MOUNTS names the real mount namespace, which it refuses to change. BUSYBOX and STATIC_BASH are paths.
set -eu
system=$1 scratch=$2
shift 2
[ "$(readlink /proc/self/ns/mnt)" != "$OUTER_MOUNTS" ]
mount -t tmpfs -o mode=755 scratch "$scratch"

# Makes a /dev with only the basic devices, and no /dev/fd.
make_devices() {
  mkdir -p "$1/pts"
  for device in null zero urandom tty; do
    : >"$1/$device"
    mount --bind "/dev/$device" "$1/$device"
  done
  mount -t devpts -o newinstance,ptmxmode=666 devpts "$1/pts"
  ln -s pts/ptmx "$1/ptmx"
}

# Loads the model into every program, whatever its environment.
model_macos() {
  gcc -shared -fPIC -o "$scratch/model.so" "${0%/*}/macos-model.c"
  mkdir "$scratch/etc"
  echo "$scratch/model.so" >"$scratch/etc/ld.so.preload"
  mount -t overlay -o "lowerdir=$scratch/etc:/etc" etc /etc
  export UV_USE_IO_URING=0
}

case $system in
  macos) model_macos ;;
  macos-sandbox)
    mount --bind /dev/null /bin/ps
    model_macos
    ;;
  no-dev-fd)
    make_devices "$scratch"
    mount --rbind "$scratch" /dev
    ;;
  no-proc) mount -t tmpfs proc /proc ;;
  hidepid)
    mount -t proc -o hidepid=2 proc /proc
    exec setpriv --reuid 64001 --regid 64001 --clear-groups "$@"
    ;;
  busybox)
    mkdir -p "$scratch/bin" "$scratch/proc" "$scratch/tmp" "$scratch${scratch%/*}"
    cp "$BUSYBOX" "$scratch/bin/busybox"
    cp "$STATIC_BASH" "$scratch/bin/bash"
    chroot "$scratch" /bin/busybox --install -s /bin
    # The runtime, its libraries and the app are all that comes from the real system.
    for file in "$1" "$2" $(ldd "$1" | grep -o '/[^ ]*'); do
      mkdir -p "$scratch${file%/*}"
      : >"$scratch$file"
      mount --bind "$file" "$scratch$file"
    done
    make_devices "$scratch/dev"
    ln -s /proc/self/fd "$scratch/dev/fd"
    ln -s fd/1 "$scratch/dev/stdout"
    ln -s fd/2 "$scratch/dev/stderr"
    mount -t proc proc "$scratch/proc"
    exec chroot "$scratch" /bin/env PATH=/bin TMPDIR=/tmp "$@"
    ;;
esac
exec "$@"
