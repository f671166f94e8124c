#!/bin/sh
# Usage: tests/fuzz/ci.sh [SECONDS [TARGET...]]
# Builds the targets with libFuzzer and sanitizers, and runs each in turn. An input that breaks one
# is left in the build directory: once that is fixed, add it to the target's seeds.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
build=${BUILD_DIR:-$here/../../build}/fuzz
seconds=${1:-15}
if [ $# -gt 1 ]; then shift; else set -- reader files log entry compile dropin; fi

cmake -S "$here/../.." -B "$build" -DCMAKE_C_COMPILER=clang -DSCBPF_FUZZ=ON \
    -DSCBPF_SANITIZE=address,undefined -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link \
    -DCMAKE_C_FLAGS_RELWITHDEBINFO='-O1 -g' >/dev/null
for target; do
    cmake --build "$build" --parallel "$(nproc)" --target "fuzz_$target" >/dev/null
    mkdir -p "$build/corpus/$target"
    case $target in
    reader | files) option=-dict=$here/profile.dict ;;
    log) option=-close_fd_mask=2 ;; # it complains of each bad record
    *) option= ;;
    esac
    echo "fuzzing $target for $seconds seconds"
    "$build/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -max_len=4096 -timeout=60 \
        -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$build/$target-" \
        ${option:+"$option"} "$build/corpus/$target" "$here/seeds/$target"
done
