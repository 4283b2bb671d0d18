#!/bin/sh
# Runs a command against a build with JUMAR_SANITIZER: tools/sanitized.sh BUILD COMMAND...
# Reports go to files, since tests hide their processes' output and status. Any report is a failure.
set -eu

tools=$(realpath "$(dirname "$0")")
build=$(realpath "$1")
shift
logs=$build/sanitizer-logs
rm -rf "$logs"
mkdir "$logs"

# A kernel's crash is Jumar's to report. The session and abandoned fibers are never freed.
common="log_path='$logs/report':log_exe_name=1:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0"
common="$common:allocator_may_return_null=1"
export ASAN_OPTIONS="$common:detect_leaks=0:detect_stack_use_after_return=0"
export UBSAN_OPTIONS="$common:print_stacktrace=1"
# A trap's handler may allocate, since it interrupts a kernel and not malloc.
export TSAN_OPTIONS="$common:exitcode=0:report_signal_unsafe=0:die_after_fork=0"
# TSan cannot see how the threads of torch and NumPy synchronise.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
export JUMAR_BUILD="$build" JUMAR_CLANG="$tools/unsanitized/clang-19"
PLAIN_CMAKE=$(command -v cmake)
export PLAIN_CMAKE PATH="$tools/unsanitized/path:$PATH"

status=0
LD_PRELOAD=$(readlink "$build/sanitizer-runtime.so") "$@" || status=$?

# Cores that race in a test's kernel also race on the host, in the simulated memory. A process that has found
# such a race leaves a mark, and only its reports about that memory are dropped.
for mark in "$logs"/*.simulated-race; do
  log=${mark%.simulated-race}
  [ ! -f "$log" ] || awk -v RS='==================\n' '/SUMMARY/ && !/isa::.*::execute|jumar_hook_mem|_past_cache|remember_replaced|abi::atomic_update/' "$log" >"$mark"
  rm -f "$log"
  [ -s "$mark" ] || rm -f "$mark"
done

if [ -n "$(ls "$logs")" ]; then
  cat "$logs"/* | grep -E '^SUMMARY|runtime error' | sort | uniq -c
  echo "the sanitizer's reports are in $logs" >&2
  exit 1
fi
exit $status
