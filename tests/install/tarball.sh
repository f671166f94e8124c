#!/usr/bin/env bash
# Usage: scratch.sh BUILD_DIR tarball.sh glibc|musl
# Makes the tarball, and uses it on a machine that has none of scbpf's dependencies.
# shellcheck source=tests/install/machine.sh
. "$(dirname "$0")/machine.sh"

follow Tarballs
[[ $(echo build/scbpf-*.tar.gz) == *-$1.tar.gz ]] || fail "the tarball's name lacks $1"
root='/srv/another place'
mv /opt/scbpf "$root"
drop_in=$(find "$root" -name scbpf-seccomp)
! readelf --dynamic "$root/bin/scbpf" "$drop_in"/{libseccomp.so.2,../scbpf-node/launcher} |
    grep NEEDED | grep -Ev '\[(libc\.so|ld-linux)' || fail "the tarball needs more than libc"

[[ $1 == glibc ]] && compiler=cc || compiler=musl-gcc
$compiler "$HERE/consumer/which_libseccomp.c" -o program -L"$drop_in" -lseccomp \
    -idirafter /usr/include -idirafter "/usr/include/$(cc -print-multiarch)"
[[ $(LD_LIBRARY_PATH=$drop_in ./program) == 2.6.???? ]] || fail "the drop-in does not work"

mount -t tmpfs tmpfs "$(realpath build)"
rm /usr/lib/*/lib{json-c,lmdb,nettle,xxhash,yaml*,z}.so*
"$root/bin/scbpf" node enable crun
check_crun_launcher
# Debian's runc cannot load a drop-in for musl.
if [[ $1 == glibc ]]; then
    "$root/bin/scbpf" node enable runc
    check_runc_launcher "once enabled"
fi

# Only for a moment, since Debian's runtimes and systemd need it.
libseccomp=$(realpath "$(cc -print-file-name=libseccomp.so.2)")
mv "$libseccomp" /srv
"$root/bin/scbpf" compile "$PROFILE"
mv /srv/libseccomp* "$libseccomp"
