#!/usr/bin/env bash
# The predictions and remedies again, under conda-forge's newer crun, runc and libseccomp.
# shellcheck source=.ci/common.sh
. "$(dirname "$0")/../../.ci/common.sh"

if ! command -v micromamba >/dev/null; then
    echo "Skipped the newer runtimes: micromamba is not installed"
    exit
fi
prefix=$STAGE_DIR/runtimes
[[ -x $prefix/bin/runc ]] ||
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        'crun=1.27' 'runc=1.4'
SCBPF_RUNTIMES=$prefix/bin/crun:$prefix/bin/runc CI_STAGE=suites \
    run_tests "$BUILD_DIR" -R '^stock_(filters|remedies)$'
