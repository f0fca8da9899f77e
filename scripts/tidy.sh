#!/usr/bin/env bash
# tidy.sh BUILD_FOLDER: runs clang-tidy on whatever has been compiled since it last passed.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$1

# check OBJECT SOURCE
check() {
  local passed=$build/$1.tidy
  if [[ $passed -nt $build/$1 && $passed -nt $root/.clang-tidy ]]; then
    return 0
  fi
  clang-tidy-22 --quiet --config-file="$root/.clang-tidy" -p "$build" "$2" && touch "$passed"
}

export -f check
export root build
# The compile commands name no object file, except in the command itself.
jq -j '.[] | select(.file | test("/embedded_|_image[.]cpp$") | not)
           | (.command | capture(" -o (?<object>[^ ]+)").object) as $object
           | "\(.directory)/\($object)\u0000\(.file)\u0000"' "$build/compile_commands.json" |
  sed -z "s|^$build/\(.*[.]o\)$|\1|" |
  xargs -0 -n 2 -P "$(nproc)" bash -c 'check "$@"' check
