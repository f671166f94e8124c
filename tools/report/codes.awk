# Turns the tables of docs/diagnostics.md into rows of C: a code, its cause and its remedy.

function plain(cell) {
    gsub(/\]\([^)]*\)|[[`]/, "", cell)
    gsub(/^ +| +$/, "", cell)
    gsub(/["\\]/, "\\\\&", cell)
    return cell
}

BEGIN { FS = "|" }
/^\| `/ { printf "{\"%s\", \"%s\", \"%s\"},\n", plain($2), plain($3), plain($4) }
