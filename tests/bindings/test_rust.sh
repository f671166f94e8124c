#!/usr/bin/env bash
# The Rust crate's tests and its example, against an installed library.
# shellcheck source=tests/bindings/examples.sh
. "$(dirname "$0")/examples.sh"

stage rust
enter_rust
cargo test --locked --quiet

youki=$CARGO_TARGET_DIR/debug/examples/youki
check_enforces "$youki"
check_is_served "$youki"
check_fails_closed "$youki"
check_refuses_to_notify_write "$youki"
expect 0 "Operation not permitted" "$youki" "$EXAMPLE_PROFILE" "$PRINT_ERRNO" future 0

# youki waits for a listener even when the only NOTIFY rule names no syscall that exists.
expect 1 "no agent" "$youki" <(allow_but '{"names": ["x"], "action": "SCMP_ACT_NOTIFY"}') true

# 1003 & 3 is not 1, but with the two swapped, 1003 & 1 is.
masked='{"names": ["fchdir"], "action": "SCMP_ACT_ERRNO",
         "args": [{"index": 0, "op": "SCMP_CMP_MASKED_EQ", "value": 3, "valueTwo": 1}]}'
expect 0 "Bad file descriptor" "$youki" <(allow_but "$masked") "$PRINT_ERRNO" fchdir 1003
expect 0 "not permitted" "$youki" --swap-masks <(allow_but "$masked") "$PRINT_ERRNO" fchdir 1003
