#!/bin/sh
# Makes an environment of conda-forge's packages: tools/conda-create.sh FOLDER PACKAGE...
# micromamba's own --quiet would hide why it failed.
folder=$1
shift
said=$(micromamba create --yes --prefix "$folder" --override-channels --channel conda-forge "$@" 2>&1) && exit
printf '%s\n' "$said" "micromamba could not install $* in $folder" >&2
exit 1
