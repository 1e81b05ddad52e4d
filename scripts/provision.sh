#!/usr/bin/env bash
# Installs what the whole test suite needs on Debian (x86-64), from Debian, conda-forge and npm.
# A step that has finished is not repeated, so running it again costs nothing.
set -euo pipefail

tools=${SHELL_NEXT_TOOLS:-$HOME/.cache/shell-next}

fail() {
  printf 'provision: %s\n' "$1" >&2
  exit 1
}

# install_debian PACKAGE:PROGRAM... installs each package whose program is missing.
install_debian() {
  local pair missing=()
  for pair; do
    command -v "${pair#*:}" >/dev/null || [[ ${pair#*:} == /* && -e ${pair#*:} ]] || missing+=("${pair%%:*}")
  done
  ((${#missing[@]})) || return 0
  command -v apt-get >/dev/null || fail "apt-get is missing, so install these yourself: ${missing[*]}"
  ((EUID == 0)) || fail "run this as root, or first: apt-get install ${missing[*]}"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# once NAME COMMAND... runs the command to fill $tools/NAME, unless the same command already did.
# The stamp comes last, so a step that was interrupted starts again from nothing.
once() {
  local folder=$tools/$1
  shift
  [[ -f $folder/.provisioned && $(<"$folder/.provisioned") == "$*" ]] && return
  printf 'provision: %s\n' "$folder"
  rm -rf -- "$folder"
  "$1" "$folder" "${@:2}"
  printf '%s' "$*" >"$folder/.provisioned"
}

# conda FOLDER PLATFORM PACKAGE...
conda() {
  command -v micromamba >/dev/null ||
    fail "micromamba is not on PATH. Install it: older Bashes, PowerShell and Node come from conda-forge."
  micromamba create --quiet --yes --prefix "$1" --platform "$2" \
    --override-channels --channel conda-forge "${@:3}"
}

# debian_bash FOLDER RELEASE unpacks the static Bash of a newer Debian, and installs nothing.
debian_bash() {
  ((EUID == 0)) || fail "run this as root, which debootstrap needs to fetch Bash"
  debootstrap --variant=minbase --download-only --include=bash-static "$2" "$1/debian" '' sid >/dev/null
  dpkg-deb --extract "$1"/debian/var/cache/apt/archives/bash-static_*.deb "$1"
  rm -rf -- "$1/debian"
  mkdir "$1/bin"
  mv "$1/usr/bin/bash-static" "$1/bin/bash"
}

# debian_unpack FOLDER PACKAGE... unpacks packages and installs nothing, so that no service starts.
debian_unpack() (
  mkdir "$1"
  cd "$1"
  apt-get download -qq "${@:2}" 2>/dev/null || { apt-get update -qq && apt-get download -qq "${@:2}"; }
  for archive in *.deb; do dpkg-deb --extract "$archive" .; done
  rm -- *.deb
)

# npm_package FOLDER PACKAGE unpacks a program that its makers publish on npm.
npm_package() {
  npm install --silent --no-save --ignore-scripts --prefix "$1" "$2"
}

# wine_prefix FOLDER makes the Windows installation that each test run takes a light copy of.
wine_prefix() (
  export WINEPREFIX=$1 WINEDEBUG=-all LANG=C.UTF-8
  # Skips the offers to download Mono and Gecko. Left on, the override would crash PowerShell.
  WINEDLLOVERRIDES='mscoree,mshtml=' timeout 600 wineboot --init
  timeout 120 wine winecfg -v win10
  # Rust addons import one function from a DLL that Wine 8 lacks; forward it to its older name.
  local library=$1/drive_c/windows/system32/bcryptprimitives.dll
  if [[ ! -e $library ]]; then
    printf '%s\n' 'LIBRARY bcryptprimitives.dll' EXPORTS 'ProcessPrng = advapi32.SystemFunction036' \
      >"$1/forward.def"
    ld -m i386pep --shared -e 0 -o "$library" "$1/forward.def"
  fi
  # The registry reaches the disk when the server exits.
  timeout 120 wineserver --wait
)

[[ $(uname -sm) == "Linux x86_64" ]] || fail "this script needs Linux on x86-64"
mkdir -p "$tools"
tools=$(cd "$tools" && pwd)

# Without the preloader, a rare Wine process gets its heap at an address that Windows fixes, and exits.
install_debian wine:wine wine64:/usr/lib/wine/wine64 wine64-preloader:/usr/lib/wine/wine64-preloader \
  binutils:ld sudo:sudo shellcheck:shellcheck python3:python3 git:git vim:vim util-linux:unshare \
  debootstrap:/usr/sbin/debootstrap
install_debian openssh-client:ssh libwrap0:/usr/lib/x86_64-linux-gnu/libwrap.so.0 podman:podman runc:runc
once remote debian_unpack openssh-server busybox-static bash-static tcsh
# The other systems that Bash sessions are tried on.
install_debian runsc:runsc gcc:gcc procps:ps
once bun npm_package @oven/bun-linux-x64@1.5
once deno npm_package @deno/linux-x64-glibc@2.9
once bash-4.4 conda linux-64 bash=4.4
once bash-5.1 conda linux-64 bash=5.1
once bash-5.3 debian_bash forky
once powershell conda linux-64 powershell=7
once node-24 conda linux-64 nodejs=24
once node-26 conda linux-64 nodejs=26
once actionlint conda linux-64 actionlint
once windows conda win-64 nodejs=22 powershell=7
once wine-prefix wine_prefix </dev/null
printf 'provision: ready in %s\n' "$tools"
