# shellcheck shell=bash disable=SC2034
# How packages.sh deals with rpm packages.
HEADING='rpm packages'
MANAGER=dnf
SCRIPT_FAILED='scriptlet failed'
PACKAGES=(scbpf libscbpf-seccomp libscbpf libscbpf-devel)

mkdir -p /etc/dnf/vars
echo 1 >/etc/dnf/vars/releasever
printf '%s\n' '[main]' assumeyes=1 clean_requirements_on_remove=0 >/etc/dnf/dnf.conf

# make_package NAME VERSION [FILE] makes other.rpm, which holds a changed copy of the file.
# Standard input adds to the spec file's head.
make_package() {
    rm -rf other
    [[ -z ${3:-} ]] || copy_changed "$3" other
    printf '%s\n' "Name: $1" "Version: $2" 'Release: 1' 'Summary: none' 'License: none' \
        'AutoReqProv: no' "$(cat)" %description %files "${3:-}" >other.spec
    rpmbuild --quiet -bb --buildroot "$PWD/other" --define "_rpmdir $PWD" \
        --define '_rpmfilename other.rpm' --define '_binary_payload w.ufdio' \
        --define '_build_id_links none' other.spec
}

# install_stand_in NAME FILE... tells rpm of files that Debian's packages brought.
install_stand_in() {
    /usr/lib/rpm/elfdeps --provides "${@:2}" | sed 's/^/Provides: /' | make_package "$1" 1
    rpm --install other.rpm
}

upgrade_runc() {
    make_package runc 99 "$1" </dev/null
    rpm --upgrade other.rpm
}

reinstall_scbpf() {
    rpm --reinstall build/scbpf-*.rpm
}

holds_back_libseccomp() {
    /usr/lib/rpm/elfdeps --provides "$libdir/libseccomp.so.2" | sed 's/^/Provides: /' |
        make_package libseccomp "$1"
    ! rpm --upgrade --test other.rpm 2>/dev/null
}

claims_libseccomp() {
    grep -q scbpf <(rpm --query --whatprovides 'libseccomp.so.2()(64bit)' 'pkgconfig(libseccomp)')
}

libdir=/usr/lib/$(gcc -print-multiarch)
install_stand_in libseccomp "$libdir/libseccomp.so.2"
install_stand_in libraries "$libdir"/lib{c,json-c,lmdb,nettle,yaml-0,z}.so.? "$libdir"/ld-linux*
printf 'Provides: %s\n' /bin/sh 'rtld(GNU_HASH)' | make_package shell 1
rpm --install other.rpm
