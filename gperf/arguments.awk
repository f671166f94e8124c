# Turns syscalls.csv and arguments.csv into the data behind names/arguments.h. Syscalls that are
# declared alike share a signature, and signature 0 says that nothing is known.

BEGIN { FS = ","; signatures = 0; size = 1 }
/^#/ { next }
$1 == "name" && FILENAME ~ /syscalls\.csv$/ { for (c = 2; c <= NF; c++) column[++columns] = $c }
$1 == "name" { next }
FILENAME ~ /syscalls\.csv$/ { name[++rows] = $1; next }
{
    if (!($2 in id_of)) { id_of[$2] = ++signatures; listed[signatures] = $2 }
    for (i = split($3, abis, " "); i > 0; i--) id[$1, abis[i]] = id_of[$2]
}

function offset_of(word) {
    if (!(word in offset)) { offset[word] = size; size += length(word) + 1; words[++word_count] = word }
    return offset[word]
}

function signature(list,    count, known, arguments, i, part, text) {
    known = count = split(list, arguments, " ")
    if (arguments[count] ~ /^\.\.\./) { known--; count = -1 }
    for (i = 1; i <= known; i++) {
        split(arguments[i], part, ":")
        text = text sprintf("{%d, %d, %d}, ", offset_of(part[1]), substr(part[2], 2), part[2] ~ /^s/)
    }
    printf "    {%d, {%s}},\n", count, known ? text : "{0, 0, 0}"
}

END {
    print "#include \"argument_table.h\"\n\nstatic const struct table_signature signatures[] = {"
    signature("...")
    for (s = 1; s <= signatures; s++) signature(listed[s])
    printf "};\n\nstatic const uint16_t ids[TABLE_NAME_COUNT][%d] = {\n", columns
    for (r = 1; r <= rows; r++) {
        printf "    {"
        for (c = 1; c <= columns; c++) printf "%d, ", id[name[r], column[c]]
        print "},"
    }
    print "};\n\nstatic const struct {\n    char none;"
    for (w = 1; w <= word_count; w++) printf "    char n%d[%d];\n", w, length(words[w]) + 1
    print "} names = {\n    0,"
    for (w = 1; w <= word_count; w++) printf "    \"%s\",\n", words[w]
    print "};\n\nconst struct table_signature *scb_table_signature(enum column column, size_t name)"
    print "{\n    return &signatures[ids[name][column]];\n}\n"
    print "const char *scb_table_argument_name(const struct table_argument *argument)"
    print "{\n    return argument->name ? (const char *)&names + argument->name : NULL;\n}"
}
