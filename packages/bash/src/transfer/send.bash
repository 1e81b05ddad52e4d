# shellcheck shell=bash
# Takes a source and a marker, and prints a download: a list of NUL-terminated fields (kind, mode,
# size, path, link target), and then each file's bytes. The marker follows the list and each file.
from=$1 marker=$2 files=() sizes=()

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

# Takes paths, and lists them with all that is below them. Only the source itself is followed if it
# is a link.
list() {
  local path facts kind target index=0 children start
  # shellcheck disable=SC2207
  facts=($(stat "${stat_options[@]}" -- "$@")) || exit
  stat_options=("${stat_options[@]: -2}")
  for path; do
    target=''
    if [[ -L $path && $path != "$from" ]]; then
      kind='link' target=$(readlink -- "$path" && echo .) || exit
    elif [[ -d $path ]]; then
      kind=folder
      [[ -r $path && -x $path ]] || fail "$path: Permission denied"
    elif [[ -f $path ]]; then
      kind='file' files+=("$path") sizes+=("${facts[index + 1]}")
    else
      fail "$path is not a file, a folder or a link"
    fi
    printf '%s\0' "$kind" "${facts[@]:index:2}" "item${path#"$from"}" "${target%$'\n.'}"
    ((index += 2))
    [[ $kind == folder ]] || continue
    children=("$path"/*)
    for ((start = 0; start < ${#children[@]}; start += 200)); do list "${children[@]:start:200}"; done
  done
}

# Takes a path and its listed size. Bash prints a small file itself, as a process costs far more.
# It must have read exactly that many bytes and then met the end, with no NUL before it.
send_file() {
  local text=''
  if (($2 > 0 && $2 <= 32768)) && { ! IFS= read -r -d '' -n $(($2 + 1)) text; } 2>/dev/null <"$1" &&
    ((${#text} == $2)); then
    printf %s "$text"
  else
    cat -- "$1"
  fi
}

[[ $from == /* ]] || from=./$from
if [[ $OSTYPE == darwin* ]]; then stat_options=(-L -f '%Lp %z'); else stat_options=(-L -c '%a %s'); fi
shopt -s dotglob nullglob
list "$from"
printf %s "$marker"
for index in "${!files[@]}"; do
  send_file "${files[index]}" "${sizes[index]}" || exit
  printf %s "$marker"
done
