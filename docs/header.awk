# Turns scbpf.h into Markdown for scbpf(3): each declaration, and after it the comment that stood above.

# Backticks mark code in the header too; everything else is plain text.
function escaped(text,    parts, count, i, result) {
    count = split(text, parts, "`")
    for (i = 1; i <= count; i++) {
        if (i % 2)
            gsub(/[*<\\]/, "\\\\&", parts[i])
        result = result (i > 1 ? "`" : "") parts[i]
    }
    return result
}

# Breaks a line for a terminal: before its comment, else before a parameter, else between words.
function folded(line,    head) {
    if (length(line) <= 70)
        return line "\n"
    head = substr(line, 1, 71)
    if (!match(head, /^.*[^ ] +\/\*/) && !match(head, /^ *[a-z][^\/]*(, |\()/))
        match(head, /^.* /)
    head = substr(head, 1, RLENGTH)
    sub(/ *(\/\*)?$/, "", head)
    line = substr(line, length(head) + 1)
    sub(/^ +/, "", line)
    return head "\n" folded("        " line)
}

function flush() {
    if (code)
        printf "```\n%s```\n\n", code
    if (prose)
        print prose
    code = prose = ""
}

NR == 1 { print "\n## Conventions\n"; next }
/^#(if|endif|include|pragma|define SCBPF_H$)|^extern|^}$/ { next }
/^$/ { flush(); next }
/^\/\* ---- / {
    gsub(/^\/\* ---- | ---- \*\/$/, "")
    split($0, title, ": ")
    print "## " title[1] "\n"
    if (title[2])
        print toupper(substr(title[2], 1, 1)) escaped(substr(title[2], 2)) ".\n"
    next
}
/^(\/\*| \*)/ {
    if (code)
        flush()
    sub(/ ?\*\/$/, "")
    sub(/^(\/\*| \*) ?/, "")
    if (/^  -/)
        prose = prose "- `" $1 "`: " escaped(substr($0, index($0, " " $2 " ") + 1)) "\n"
    else
        prose = prose escaped($0) "\n"
    next
}
# Code. A member's comment or a prototype that runs over several lines is joined first.
{
    line = $0
    while ((line ~ /^ +\/\*/ && line !~ /\*\/$/) || line ~ /\(.*,$/ && line !~ /\/\*/) {
        if ((getline more) <= 0)
            break
        sub(/^ +(\* )?/, " ", more)
        line = line more
    }
    code = code folded(line)
}
END { flush() }
