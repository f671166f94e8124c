# shellcheck shell=bash disable=SC2034
# How packages.sh deals with Debian packages.
HEADING='Debian packages'
MANAGER=apt-get
SCRIPT_FAILED='returned error exit status 1'
PACKAGES=(scbpf libscbpf-seccomp libscbpf1 libscbpf-dev)

echo 'APT::Get::Assume-Yes "true"; quiet "2"; APT::Sandbox::User "root"; Dpkg::Use-Pty "false";
    Dir::Etc::SourceList "/dev/null"; Dir::Etc::SourceParts "/dev/null";' >/etc/apt/apt.conf
export DEBIAN_FRONTEND=noninteractive
rm -f /var/lib/man-db/auto-update

# make_package NAME VERSION [FILE] makes other.deb, which holds a changed copy of the file.
make_package() {
    rm -rf other
    mkdir -p other/DEBIAN
    printf '%s\n' "Package: $1" "Version: $2" "Architecture: $(dpkg --print-architecture)" \
        'Multi-Arch: same' 'Maintainer: none' 'Description: none' >other/DEBIAN/control
    [[ -z ${3:-} ]] || copy_changed "$3" other
    dpkg-deb -Znone --build other other.deb >/dev/null
}

upgrade_runc() {
    make_package runc 99 "$1"
    dpkg --install other.deb
}

reinstall_scbpf() {
    dpkg --install build/scbpf_*.deb
}

# holds_back_libseccomp VERSION: whether apt would remove the drop-in or its switch to install that.
holds_back_libseccomp() {
    local plan
    make_package libseccomp2 "$1-1"
    plan=$(apt-get --simulate install ./other.deb) || fail "apt cannot install libseccomp $1"
    grep -q '^Remv .*scbpf-seccomp' <<<"$plan"
}

# Whether a package offers to stand in for another, or gives its dependencies to other packages.
claims_libseccomp() {
    grep -q seccomp <(dpkg-query --show --showformat '${Provides}\n' '*scbpf*'
        cat /var/lib/dpkg/info/*scbpf*.shlibs)
}
