# shellcheck shell=bash
# Sourced by every script here and in scripts/. Leaves the shell in the repository's root.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export BUILD_DIR=$PWD/build
export CARGO_TARGET_DIR=$BUILD_DIR/cargo # one for every stage
CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CMAKE_BUILD_PARALLEL_LEVEL CTEST_PARALLEL_LEVEL=$CMAKE_BUILD_PARALLEL_LEVEL
STAGE_DIR=$BUILD_DIR/ci # what the stages build and fetch
# Suites about documents, scripts, CMake, the bindings' own code and stock runtimes, which only
# the ordinary build runs.
# shellcheck disable=SC2034 # the stages use it
SAME_IN_EVERY_BUILD='abi_check|completions|fix_corpus|guide|layers|layout|merge_oracle|preview|skips|stock_(filters|remedies)|bindings_(go|rust|rust_package)'
if [[ -e .ci/stages/${0##*/} ]]; then
    CI_STAGE=${0##*/}
fi

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "this needs root, and there is no sudo: $*"
    fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 "$@"
}

# Installs the Debian packages that are missing.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here, so nothing is installed for you. If a step below fails," >&2
        echo "install your distribution's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        grep -qx installed <(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>&1) ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    apt_get update || echo "Some package lists could not be updated; trying with the rest." >&2
    apt_get install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# The same for files that list packages, one to a line.
need_listed_packages() {
    local packages
    mapfile -t packages < <(grep -hEv '^(#|$)' "$@" /dev/null | sort -u)
    need_packages "${packages[@]}"
}

need_test_packages() {
    need_listed_packages .ci/packages.txt tests/packages.txt tests/*/packages.txt
}

# debian_suite deb|deb-src SUITE APT_WORD... runs apt-get on a suite of this machine's own mirror,
# with lists in the working directory: the system's packages do not change. ARCHITECTURE chooses
# another than this machine's.
debian_suite() {
    local mirror architecture=${ARCHITECTURE:-$(dpkg --print-architecture)}
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ $mirror ]] || die "this needs a Debian mirror known to apt"
    mkdir -p lists/partial
    echo "$1 [arch=$architecture] $mirror $2 main" >sources.list
    apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Cache="$PWD" \
        -o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists="$PWD/lists" \
        -o Dir::State::status=/dev/null -o APT::Architecture="$architecture" "${@:3}"
}

# configure DIR [CMAKE_OPTION]...
configure() {
    if command -v ninja >/dev/null; then
        local -x CMAKE_GENERATOR=Ninja
    fi
    cmake -S . -B "$@" --log-level=WARNING
}

# compile DIR [BUILD_OPTION]... Unless a terminal shows the progress, only trouble is printed.
compile() {
    if [[ -t 1 ]]; then
        cmake --build "$@"
    else
        cmake --build "$@" | sed -E '/^\[[0-9]+\/[0-9]+\] /d'
    fi
}

# build DIR [CMAKE_OPTION]...
build() {
    configure "$@"
    compile "$1"
}

# run_tests DIR [CTEST_OPTION]... With CI set, a skip that the stage does not expect fails.
run_tests() {
    local status=0
    (cd "$1" && ctest --output-on-failure --no-tests=error "${@:2}") || status=$?
    .ci/check-skips "$1/Testing/Temporary/LastTest.log" ${CI:+${CI_STAGE:+"$CI_STAGE"}} || status=1
    return $status
}

# The ordinary build, for stages that run alone. After scripts/test there is nothing left to do.
need_build() {
    need_test_packages
    build "$BUILD_DIR" -DBUILD_TESTING=ON
}

# The cross build that three stages share.
need_aarch64_build() {
    grep -qx arm64 <(dpkg --print-foreign-architectures) || as_root dpkg --add-architecture arm64
    need_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user \
        {check,lib{json-c,lmdb,seccomp,xxhash,yaml}-dev,nettle-dev,zlib1g-dev}:arm64
    build "$STAGE_DIR/aarch64" -DSCBPF_WERROR=ON -DCMAKE_TOOLCHAIN_FILE="$PWD/.ci/aarch64.cmake"
}

# sources PATTERN... lists the project's files that match, committed or not.
sources() {
    git ls-files --cached --others --exclude-standard -- "$@"
}
