#!/usr/bin/env bash
# Compiles a profile with the scbpf on PATH, and with programs built against the installed
# library, in a directory outside the checkout.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$here"/consumer/* "$here/../../docs/examples/profile.json" .
export SCBPF_CACHE_DIR=$work/cache SCBPF_SYSTEM_DIR=

scbpf compile profile.json
summary=$(scbpf compile profile.json)
echo "$summary"
[[ $summary == *"from the cache"* ]]

read -ra flags < <(pkg-config --cflags --libs scbpf)
cc consumer.c -o through-pkg-config "${flags[@]}" -Wl,-rpath,"$(pkg-config --variable=libdir scbpf)"
cmake -G Ninja -S . -B . >/dev/null
cmake --build . >/dev/null
for program in through-pkg-config shared static; do
    key=$("./$program" "$(<profile.json)")
    echo "$program: key $key"
    [[ $summary == *"key $key" ]]
done
