#!/usr/bin/env bash
# The C example, linked with nothing but what pkg-config --static gives.
# shellcheck source=tests/bindings/examples.sh
. "$(dirname "$0")/examples.sh"

stage static_c
need_static_libraries
read -ra flags < <(pkg-config --static --cflags --libs scbpf)
"${CC:-cc}" -static "$SOURCE_DIR/docs/examples/run.c" "${flags[@]}" -Wl,--fatal-warnings \
    -o "$SCRATCH/run"
check_static "$SCRATCH/run"
