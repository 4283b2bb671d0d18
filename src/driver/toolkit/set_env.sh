# Source this file in bash or zsh: find_package(ASC), bisheng and ASCEND_HOME_PATH then lead to Jumar.
# It lies in the installation's prefix, and where the vendor's scripts look for it: in ASCEND_HOME_PATH, and as
# bin/setenv.bash there.
jumar_here="$(dirname -- "${BASH_SOURCE:-$0}")"
[ -x "$jumar_here/bin/jumar" ] || jumar_here="$jumar_here/.."
eval "$("$jumar_here/bin/jumar" env)"
unset jumar_here
