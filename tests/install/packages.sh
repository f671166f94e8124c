#!/usr/bin/env bash
# Usage: scratch.sh BUILD_DIR packages.sh deb|rpm
# Makes the packages, installs, uses, upgrades and removes them, under a running systemd.
# shellcheck source=tests/install/machine.sh
. "$(dirname "$0")/machine.sh"

# copy_changed FILE ROOT: what a new release of a program would bring.
copy_changed() {
    install -D "$1" "$2$1"
    echo newer >>"$2$1"
}

# shellcheck source=tests/install/deb.sh
. "$HERE/$1.sh"

loader_state() {
    ldconfig
    ldconfig -p | grep '=>' | grep -v libscbpf
    ls /etc/ld.so.conf.d
}

# A user's manager, without the login services that it usually needs.
start_user_manager() {
    printf '%s\n' '[Unit]' DefaultDependencies=no '[Service]' Type=notify Delegate=yes \
        Environment=XDG_RUNTIME_DIR=/run/user \
        'ExecStart=/lib/systemd/systemd --user --unit=paths.target' \
        >/etc/systemd/system/user@0.service
    rm -rf /{etc,lib}/systemd/system/user@.service.d
    mkdir -p /run/user
    systemctl daemon-reload
    systemctl start user@0.service
    # Only systemd 255 and later have this, and the packages leave older users' managers alone.
    touch /usr/lib/systemd/systemd-executor
}

# has_loaded PID LIBRARY: a user's manager takes a moment.
has_loaded() {
    for _ in {1..100}; do
        ! grep -q "$2" "/proc/$1/maps" || return 0
        sleep 0.1
    done
    return 1
}

# expect drop-in|libseccomp WHEN
expect() {
    local library='/libseccomp\.so\.2\.'
    [[ $1 == libseccomp ]] || library=/scbpf-seccomp/libseccomp
    grep -q "$library" <(ldd "$(command -v crun)" | awk '/libseccomp/ { print $3 }' | xargs realpath) ||
        fail "$2, crun does not load $1"
    has_loaded 1 "$library" || fail "$2, systemd has not loaded $1"
    has_loaded "$(systemctl show --property MainPID --value user@0.service)" "$library" ||
        fail "$2, a user's manager has not loaded $1"
}

# with_run FOLDER COMMAND...: as on a machine whose /run holds only that folder.
with_run() {
    local status=0
    mount -t tmpfs tmpfs /run
    mkdir -p "$1"
    "${@:2}" || status=$?
    umount --lazy /run
    return $status
}

check_the_library() {
    ! claims_libseccomp || fail "a package claims to provide libseccomp"
    ! holds_back_libseccomp 2.7.0 || fail "the packages hold libseccomp back"
    grep -q libscbpf.so.1 <(ldconfig -p) || fail "the loader does not find libscbpf"
    [[ $(loader_state) == "$before" ]] || fail "the packages change what the loader finds"

    local sources
    sources=$(realpath build/..)
    mount -t tmpfs tmpfs "$sources"
    "$HERE/use_installed.sh"
    umount "$sources"
}

check_the_launchers() {
    scbpf node enable crun
    scbpf node enable runc
    check_crun_launcher
    check_runc_launcher "once enabled"

    local runc
    runc=$(realpath "$(command -v runc)")
    upgrade_runc "$runc"
    check_runc_launcher "after an upgrade of runc"

    echo by hand >>"$runc"
    ! uses_drop_in /var/lib/scbpf/bin/runc || fail "the launcher runs a stale copy"
    reinstall_scbpf
    check_runc_launcher "after an upgrade of scbpf"
}

check_the_switch() {
    start_user_manager
    expect libseccomp "at first"
    follow "For a whole machine" $MANAGER
    expect drop-in "with the switch"
    confines crun || fail "with the switch, crun runs no confined container"
    ! claims_libseccomp || fail "the switch claims to provide libseccomp"
    ! holds_back_libseccomp 2.6.9 || fail "the switch holds libseccomp 2.6 back"
    holds_back_libseccomp 2.7.0 || fail "the switch would hide libseccomp 2.7"
    follow "Going back" $MANAGER
    expect libseccomp "without the switch"
}

check_the_switch_without_systemd() {
    local output
    output=$(with_run /run/none $MANAGER install ./build/optional/*."$1" 2>&1)
    [[ $output != *re-executed* ]] || fail "the switch needs systemd: $output"
    output=$(with_run /run/systemd/system follow "Going back" $MANAGER 2>&1) || true
    [[ $output == *"systemd was not re-executed"* && $output == *"$SCRIPT_FAILED"* ]] ||
        fail "a failure goes unseen: $output"
    follow "Going back" $MANAGER
}

check_the_switch_by_hand() {
    dropin=$(echo /usr/lib/*/scbpf-seccomp) follow "By hand" tee
    follow "By hand" daemon-reexec
    expect drop-in "switched on by hand"
    follow "By hand" 'sudo rm'
    follow "By hand" daemon-reexec
    expect libseccomp "switched off by hand"
}

check_removal() {
    $MANAGER remove "${PACKAGES[@]}"
    [[ ! -e /usr/bin/scbpf && $(loader_state) == "$before" ]] || fail "removal leaves something on"
    for runtime in /var/lib/scbpf/bin/{crun,runc}; do
        [[ -L $runtime ]] || fail "removal leaves the launcher $runtime"
        confines "$runtime" || fail "removal strands an engine that points at $runtime"
    done
}

before=$(loader_state)
follow "$HEADING"
check_the_library
check_the_launchers
check_the_switch
check_the_switch_without_systemd "$1"
check_the_switch_by_hand
check_removal
