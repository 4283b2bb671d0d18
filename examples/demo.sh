#!/bin/sh
# Runs a correct kernel, then one with a race, then the same with Jumar's fix. The argument is jumar.
set -eu

PATH=$(cd "$(dirname "$1")" && pwd):$PATH
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp "$(dirname "$0")"/*.asc "$folder"
cd "$folder"

# Shows a command, runs it, and insists on its exit status.
step() {
  expected=$1
  shift
  printf '\n$ %s\n' "$*"
  status=0
  "$@" 2>&1 || status=$?
  [ "$status" = "$expected" ] || { echo "expected status $expected, got $status" >&2; exit 1; }
}

step 0 jumar run add.asc
step 66 jumar run l0c_race.asc --arch dav-2002 --fix race.patch
step 0 cat race.patch
step 0 patch -p0 -i race.patch
step 0 jumar run l0c_race.asc --arch dav-2002
