#!/usr/bin/env bash
# Usage: scratch.sh BUILD_DIR SCRIPT [WORD]..., as root.
# Boots a copy of this machine, under an overlay in memory and with no network, and runs the script
# there as systemd's only service. Its working directory has BUILD_DIR as ./build, which is the only
# part of the real machine that it can change. Its output is shown if it fails.
set -euo pipefail
if [[ $1 != --inside ]]; then
    exec unshare --mount --propagation private "$0" --inside "$@"
fi
build=$(realpath "$2")
script=$(realpath "$3")
checkout=$(realpath "$(dirname "$0")/../..")

mount -t tmpfs tmpfs /run
mkdir /run/{cgroup,root,scratch,upper,work}
mount -t overlay -o lowerdir=/,upperdir=/run/upper,workdir=/run/work overlay /run/root
ln -s "$build" /run/scratch/build
cat >/run/test.service <<END
[Unit]
DefaultDependencies=no
SuccessAction=exit-force
FailureAction=exit-force
[Service]
Type=oneshot
TimeoutStartSec=300
User=root
WorkingDirectory=/scratch
ExecStart="$script" ${*:4}
StandardOutput=append:/scratch/log
END

# systemd takes over the cgroup that it starts in, so it gets a new one as its root.
mount --bind "$(findmnt --first-only --noheadings --types cgroup2 --output TARGET)" /run/cgroup
group=$(mktemp -d /run/cgroup/scbpf-XXXXXX)
clean_up() {
    (($? == 0)) || cat /run/scratch/log
    chown -R --reference="$build" "$build"
    find "$group" -depth -type d -delete
}
trap clean_up EXIT
# shellcheck disable=SC2016 # the inner shells expand them
SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1 sh -ec 'echo $$ >"$0/cgroup.procs"; exec "$@"' "$group" \
    unshare --cgroup --pid --fork --mount-proc \
    sh -ec 'mount --bind "$0" /sys/fs/cgroup; exec "$@"' "$group" \
    systemd-nspawn --quiet --register=no --keep-unit --console=passive --link-journal=no \
    --machine=scratch --directory=/run/root --private-network --system-call-filter=bpf \
    --bind-ro="$checkout" --bind="$build" --bind=/run/scratch:/scratch \
    --bind-ro=/run/test.service:/etc/systemd/system/test.service \
    --boot -- --unit=test.service --show-status=no >>/run/scratch/log 2>&1
