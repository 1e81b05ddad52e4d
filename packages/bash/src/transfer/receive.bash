# shellcheck shell=bash
# Takes a destination, and reads an upload from standard input: records of NUL-terminated fields
# (kind, mode, size, path), each followed by a file's bytes or a link's target, and last "end".
# Everything goes into a hidden folder first, and is renamed into place only after "end".
to=$1 staging='' prepared=() batch=() batch_mode=''

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

# A stop may come while this runs, as the host ends the input too. It must not cut `rm` short.
remove_staging() {
  trap '' INT TERM
  local all=("$staging" "${prepared[@]}") start
  for ((start = 0; start < ${#all[@]}; start += 200)); do rm -rf -- "${all[@]:start:200}"; done
}

# Takes the kind of the first record. A rename needs the hidden folder on the destination's disk.
make_staging() {
  [[ $1 == folder || (! -d $to && $to != */) ]] || fail "$to is a folder; give the file's own path"
  [[ $1 != folder || -d $to || ! -e $to ]] || fail "$to is not a folder"
  local parent=$to
  if [[ ! -d $to ]]; then
    while [[ $to == */ ]]; do to=${to%/}; done
    parent=${to%/*}/
    mkdir -p -- "$parent" || exit
  fi
  trap remove_staging EXIT
  trap 'remove_staging; exit 130' INT TERM
  staging=$parent/.shell-next-$2
  mkdir -m 700 -- "$staging" || exit
}

# Takes a path and a size. Other programs would read past the file's end.
receive_file() {
  {
    (($2 < 65536)) || dd bs=65536 count=$(($2 / 65536)) iflag=fullblock status=none || exit
    (($2 % 65536 == 0)) || dd bs=$(($2 % 65536)) count=1 iflag=fullblock status=none || exit
  } >"$1" || exit
}

# Does the same for a small file without NUL, which Bash can hold, and so needs no process.
receive_text() {
  local text=''
  (($2 == 0)) || read -r -N "$2" text || exit
  printf %s "$text" >"$1" || exit
}

# Takes a mode and a path, or nothing to finish. Neighbours with one mode share a process.
set_mode() {
  if [[ $1 != "$batch_mode" ]] || ((${#batch[@]} >= 200)); then
    ((${#batch[@]} == 0)) || chmod -- "$batch_mode" "${batch[@]}" || exit
    batch=() batch_mode=$1
  fi
  batch+=("$2")
}

is_folder() { [[ -d $1 && ! -L $1 ]]; }

# Takes a folder, and the paths to move into it.
move_all() {
  local start
  for ((start = 2; start <= $#; start += 200)); do mv -f -- "${@:start:200}" "$1/" || exit; done
}

# Prepares to merge one folder into another, and replaces nothing yet. What each existing folder is to
# get goes into a hidden folder of its own, since it may be on another disk, where `mv` has to copy.
prepare_merge() {
  local path target moves=()
  for path in "$1"/*; do
    target=$2/${path##*/}
    if is_folder "$target"; then
      is_folder "$path" || fail "$target is a folder, and cannot be replaced"
      prepare_merge "$path" "$target"
    else
      ! is_folder "$path" || [[ ! -e $target && ! -L $target ]] || fail "$target is not a folder"
      moves+=("$path")
    fi
  done
  ((${#moves[@]})) || return 0
  prepared+=("$2/${staging##*/}.new")
  mkdir -m 700 -- "${prepared[-1]}" || exit
  move_all "${prepared[-1]}" "${moves[@]}"
}

field() { IFS= read -r -d '' "$1" || exit; }

[[ $to == /* ]] || to=./$to
kind='' mode='' size='' path='' target=''
while field kind && [[ $kind != end ]]; do
  field mode && field size && field path
  [[ $staging ]] || make_staging "$kind" "$2"
  case $kind in
    folder) mkdir -m "$mode" -- "$staging/$path" || exit ;;
    link) field target && { ln -s -- "$target" "$staging/$path" || exit; } ;;
    file) receive_file "$staging/$path" "$size" && set_mode "$mode" "$staging/$path" ;;
    text) receive_text "$staging/$path" "$size" && set_mode "$mode" "$staging/$path" ;;
  esac
done
set_mode '' ''
shopt -s dotglob nullglob
if [[ -d $to ]]; then
  prepare_merge "$staging/item" "$to"
  for path in "${prepared[@]}"; do move_all "${path%/*}" "$path"/*; done
else
  mv -f -- "$staging/item" "$to"
fi
