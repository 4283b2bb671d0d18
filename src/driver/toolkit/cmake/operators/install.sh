#!/bin/sh
# Installs an operator package that was built with Jumar. The archive follows the last line of this script.
set -e
fail() {
  echo "$0: $1" >&2
  exit 2
}
archive() { tail -n "+$(($(grep -anm1 '^exit 0$' "$0" | cut -d: -f1) + 1))" "$0"; }

root=$ASCEND_OPP_PATH
for word; do
  case $word in
  --install-path=/*) root=${word#*=} ;;
  --install-path*) fail "--install-path needs an absolute path, as in --install-path=\$HOME/opp" ;;
  --quiet | --force | --install) ;;
  --list) archive | tar -tzf - && exit ;;
  --help | -h) echo "Usage: $0 [--install-path=FOLDER] [--list]" && exit ;;
  *) fail "unknown option $word" ;;
  esac
done
[ -n "$root" ] || fail 'ASCEND_OPP_PATH is not set: run eval "$(jumar env)", or give --install-path=FOLDER'
mkdir -p "$root/vendors" && [ -w "$root/vendors" ] || fail "cannot write to $root/vendors: give another --install-path=FOLDER"

listed=$(archive | tar -tzf -) || fail "the archive in it is damaged"
home=$root/vendors/${listed%%/*}
archive | tar -xzf - -C "$root/vendors" --no-same-owner
# One library holds all of the host code. `LoadTilingLibrary` is given this name for it.
tiling=$home/op_impl/ai_core/tbe/op_tiling
mkdir -p "$home/bin" "$tiling"
ln -sf ../../../../op_api/lib/libcust_opapi.so "$tiling/liboptiling.so"
cat >"$home/bin/set_env.bash" <<'END'
# Source this file to use the operators of this package.
jumar_package="$(cd -- "$(dirname -- "${BASH_SOURCE:-$0}")/.." && pwd)"
export ASCEND_CUSTOM_OPP_PATH="$jumar_package${ASCEND_CUSTOM_OPP_PATH:+:$ASCEND_CUSTOM_OPP_PATH}"
export LD_LIBRARY_PATH="$jumar_package/op_api/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
unset jumar_package
END
echo "Installed $home; to use it, source $home/bin/set_env.bash"
echo SUCCESS
exit 0
