#!/usr/bin/env bash
# Recorded servers under Debian's runtimes. Then those, the predictions and the remedies under
# conda-forge's newer crun, runc and libseccomp.
# shellcheck source=.ci/common.sh
. "$(dirname "$0")/../../.ci/common.sh"

export SCBPF_SERVERS=$STAGE_DIR/servers/programs
mkdir -p "$SCBPF_SERVERS"
need_packages libpcre2-8-0 libssl3 python3
# It is only unpacked, since installing it would start a server.
[[ -e $SCBPF_SERVERS/nginx ]] || (
    cd "$STAGE_DIR/servers"
    debian_suite deb bookworm update
    debian_suite deb bookworm download nginx
    dpkg-deb --extract nginx_*.deb .
    mv usr/sbin/nginx "$SCBPF_SERVERS"
)
command -v go >/dev/null || need_packages golang-go
CGO_ENABLED=0 go build -o "$SCBPF_SERVERS/go-server" tests/containers/servers/server.go

CI_STAGE=suites run_tests "$BUILD_DIR" -R '^record_servers$'

if ! command -v micromamba >/dev/null; then
    echo "Skipped the newer runtimes: micromamba is not installed"
    exit
fi
prefix=$STAGE_DIR/runtimes
[[ -x $prefix/bin/runc ]] ||
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        'crun=1.27' 'runc=1.4'
SCBPF_RUNTIMES=$prefix/bin/crun:$prefix/bin/runc CI_STAGE=suites \
    run_tests "$BUILD_DIR" -R '^(stock_filters|stock_remedies|record_servers)$'
