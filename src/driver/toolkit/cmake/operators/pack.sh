#!/bin/sh
# pack.sh FOLDER NAME INSTALLER: writes an installer that holds FOLDER/NAME.
set -e
{
  cat "${0%/*}/install.sh"
  tar -czf - -C "$1" -- "$2"
} >"$3.part"
chmod +x "$3.part"
mv "$3.part" "$3"
echo "Wrote $3"
