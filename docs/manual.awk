# Adapts a page of the docs to man(7): the title becomes NAME, the opening becomes DESCRIPTION,
# and the other headings move up a level. Links to other pages keep only their target.

/^```/ { code = !code }
!code && /^# / { print "# NAME\n\nscbpf - " summary "\n\n# DESCRIPTION"; next }
!code && /^## / { print toupper(substr($0, 2)); next }
!code && /^### / { print substr($0, 2); next }
{
    while (!code && match($0, /\[[a-z-]+\.md\]\([a-z-]+\.md\)/))
        $0 = substr($0, 1, RSTART - 1) "*docs/" substr($0, RSTART + 1, (RLENGTH - 4) / 2) "*" \
            substr($0, RSTART + RLENGTH)
    print
}
