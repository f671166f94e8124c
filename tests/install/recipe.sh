# shellcheck shell=bash
DROP_IN_GUIDE=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../docs/drop-in.md")

# recipe HEADING prints the shell blocks under that heading of docs/drop-in.md.
recipe() {
    awk -v heading="$1" '/^```/ { fenced = !fenced; wanted = here && $0 == "```sh"; next }
        !fenced && sub(/^#+ /, "") { here = $0 == heading }
        wanted { print; found = 1 }
        END { exit !found }' "$DROP_IN_GUIDE"
}

# follow HEADING runs them.
follow() {
    local commands
    commands=$(recipe "$1") || commands="echo 'docs/drop-in.md has no recipe: $1' >&2; false"
    bash -e -o pipefail -c "$commands"
}
