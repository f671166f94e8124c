# shellcheck shell=bash
# Checks for the examples, which all run as EXAMPLE PROFILE COMMAND...
# shellcheck source=tests/bindings/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

export LC_ALL=C
EXAMPLE_PROFILE=$SOURCE_DIR/docs/examples/profile.json
export PRINT_ERRNO=$WORK_DIR/print_errno

# expect STATUS TEXT COMMAND...
expect() {
    local output status=0
    output=$("${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $output == *"$2"* ]] ||
        fail "${*:3}: expected status $1 and '$2', got $status and '$output'"
}

# allow_but RULE prints a profile.
allow_but() {
    echo "{\"defaultAction\": \"SCMP_ACT_ALLOW\", \"syscalls\": [$1]}"
}

# check_enforces EXAMPLE: after a miss, which fills the cache, and after a hit.
check_enforces() {
    local -x SCBPF_CACHE_DIR=$SCRATCH/cache
    expect 0 allowed "$1" "$EXAMPLE_PROFILE" echo allowed
    [[ $(find "$SCBPF_CACHE_DIR" -type f -size +0) ]] || fail "$1 did not fill the cache"
    expect 1 "Read-only file system" "$1" "$EXAMPLE_PROFILE" mkdir "$SCRATCH/denied"
}

# check_is_served EXAMPLE: by a store that was warmed with no option. A miss would fill the cache.
check_is_served() {
    "$BUILD_DIR/bin/scbpf" warm "$EXAMPLE_PROFILE" --system-dir "$SCRATCH/system"
    local -x SCBPF_CACHE_DIR=$SCRATCH/spare-cache SCBPF_SYSTEM_DIR=$SCRATCH/system
    expect 1 "Read-only file system" "$1" "$EXAMPLE_PROFILE" mkdir "$SCRATCH/denied"
    [[ ! -e $SCBPF_CACHE_DIR ]] || fail "$1 missed the system store"
}

check_refuses_to_notify_write() {
    expect 1 "as default action" "$@" <(echo '{"defaultAction": "SCMP_ACT_NOTIFY"}') true
    expect 1 "for the write syscall" "$@" \
        <(allow_but '{"names": ["write"], "action": "SCMP_ACT_NOTIFY"}') true
}

# check_fails_closed EXAMPLE: an init that gets a profile and no filter compiles it, with no store.
check_fails_closed() {
    local -x SCBPF_CACHE_DIR=$SCRATCH/unused-cache
    expect 0 allowed "$1" --no-filter "$EXAMPLE_PROFILE" echo allowed
    expect 1 "Read-only file system" "$1" --no-filter "$EXAMPLE_PROFILE" mkdir "$SCRATCH/denied"
    [[ ! -e $SCBPF_CACHE_DIR ]] || fail "$1 opened the cache in the container's init"

    local bad='{"names": ["read"], "action": "SCMP_ACT_ERRNO", "errnoRet": 5000}'
    expect 1 errnoRet "$1" --no-filter <(allow_but "$bad") touch "$SCRATCH/ran"
    [[ ! -e $SCRATCH/ran ]] || fail "$1 ran its command without a filter"
    check_refuses_to_notify_write "$1" --no-filter
}

need_static_libraries() {
    local flags
    read -ra flags < <(pkg-config --static --libs libseccomp lmdb json-c)
    "${CC:-cc}" -static -x c - "${flags[@]}" -o "$SCRATCH/empty" <<<'int main(void) { return 0; }' ||
        skip "the static libc, libseccomp, liblmdb or libjson-c is not installed"
}

check_static() {
    local headers
    headers=$(readelf --program-headers --dynamic "$1")
    [[ $headers == *LOAD* && $headers != *INTERP* && $headers != *NEEDED* ]] ||
        fail "$1 is not static"
    check_enforces "$1"
}
