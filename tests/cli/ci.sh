#!/usr/bin/env bash
# The SARIF output under Microsoft's validator, which npm carries as a program for x86_64.
# shellcheck source=.ci/common.sh
. "$(dirname "$0")/../../.ci/common.sh"

dir=$STAGE_DIR/sarif
export SCBPF_SARIF_VALIDATOR=$dir/package/Sarif.Multitool
if [[ ! -x $SCBPF_SARIF_VALIDATOR ]]; then
    command -v npm >/dev/null || need_packages ca-certificates npm
    mkdir -p "$dir"
    archive=$(cd "$dir" && npm pack --silent @microsoft/sarif-multitool-linux@5.7.0)
    tar -xf "$dir/$archive" -C "$dir"
    chmod +x "$SCBPF_SARIF_VALIDATOR"
fi
CI_STAGE=suites run_tests "$BUILD_DIR" -R '^sarif$'
