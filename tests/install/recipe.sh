# shellcheck shell=bash
DOCS=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../docs")

# recipe HEADING [TEXT] prints the shell blocks under that heading, or those of them that hold the
# text. GUIDE names the page.
recipe() {
    awk -v heading="$1" -v text="${2:-}" '
        /^```/ && wanted && (text == "" || index(block, text)) { printf "%s", block; found = 1 }
        /^```/ { fenced = !fenced; wanted = here && $0 == "```sh"; block = ""; next }
        !fenced && sub(/^#+ /, "") { here = $0 == heading }
        wanted { block = block $0 "\n" }
        END { exit !found }' "$DOCS/${GUIDE:-drop-in.md}"
}

# follow HEADING [TEXT] runs them.
follow() {
    local commands
    commands=$(recipe "$@") || commands="echo '${GUIDE:-drop-in.md} has no recipe: $*' >&2; false"
    bash -e -o pipefail -c "$commands"
}
