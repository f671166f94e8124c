# Turns syscalls.csv and pseudo.csv into sources. `output` is "header", "tables", "pseudo" or the
# name of a column, which gives that column's gperf input.
#
# A column's hash gives a name's index in the table. That gives its slot in any column: the rank of
# its number there. Slots are dense, so the library indexes arrays with them. No output holds a
# pointer, so none needs a relocation.

BEGIN {
    FS = ","; rows = 0
    # A profile for a 64-bit ABI mostly has the names of the 32-bit one too, so its hash knows both.
    split("x86_64:x86 aarch64:arm mips64:mips ppc64:ppc s390x:s390 parisc64:parisc", pairs, " ")
    for (p in pairs) { split(pairs[p], pair, ":"); compat[pair[1]] = pair[2] }
}
/^#/ { next }
FILENAME ~ /pseudo\.csv$/ { pseudo[$1] = $2; next }
$1 == "name" { columns = NF - 1; for (c = 1; c <= columns; c++) column[c] = $(c + 1); next }
{ name[++rows] = $1; for (c = 1; c <= columns; c++) cell[rows, c] = $(c + 1) }

# Fills slot_of[number], row_of[slot] and last_row[number]. Of two names for one number, the first
# stands for it.
function rank(c,    r, i, count, seen, sorted) {
    count = 0
    for (r = 1; r <= rows; r++) {
        if (cell[r, c] == "") continue
        if (cell[r, c] in seen && last_row[cell[r, c]] != seen[cell[r, c]]) {
            print "three names for one number: " name[r] > "/dev/stderr"
            exit 1
        }
        last_row[cell[r, c]] = r
        if (cell[r, c] in seen) continue
        seen[cell[r, c]] = r
        for (i = count++; i > 0 && sorted[i - 1] + 0 > cell[r, c] + 0; i--) sorted[i] = sorted[i - 1]
        sorted[i] = cell[r, c]
    }
    for (i = 0; i < count; i++) { row_of[i] = seen[sorted[i]]; slot_of[sorted[i]] = i }
    return count
}

function header(    c, r) {
    print "#pragma once\n#include <stddef.h>\n#include <stdint.h>\n"
    printf "#define TABLE_DIGEST 0x%sULL\n", version
    printf "#define TABLE_VERSION \"%s\"\n#define TABLE_NAME_COUNT %d\n\nenum column {\n", version, rows
    for (c = 1; c <= columns; c++) printf "    COLUMN_%s,\n", toupper(column[c])
    print "};\n\nenum {"
    for (r = 1; r <= rows; r++) printf "    NAME_%s,\n", name[r]
    print "};\n\nstruct table_row {\n    uint32_t number;\n    uint16_t name;"
    print "    uint16_t other_name; /* the same, unless the number has two */\n};\n"
    for (c = 1; c <= columns; c++) printf "int scb_find_%s(const char *, size_t);\n", column[c]
    for (c = 1; c <= columns; c++) printf "void scb_preload_%s(void);\n", column[c]
    print "int scb_table_find(enum column column, const char *name, size_t length);"
    print "/* For many look-ups in a fresh process: each would wait for memory by itself. */"
    print "void scb_table_preload(enum column column);"
    print "static inline void preload(const void *data, size_t size)\n{"
    print "    for (size_t at = 0; at < size; at += 64)"
    print "        (void)((const volatile char *)data)[at];\n}"
    print "/* Where a column's arrays lie in the table. Look-ups are inline: every rule makes some. */"
    print "extern const struct table_place {\n    uint32_t slots, rows, count;\n} scb_table_places[];"
    print "extern const struct table scb_table;"
    print "static inline const void *table_at(size_t offset)\n{"
    print "    return (const char *)&scb_table + offset;\n}"
    print "static inline const int16_t *scb_table_slots(enum column column)\n{"
    print "    return table_at(scb_table_places[column].slots);\n}"
    print "static inline const struct table_row *scb_table_rows(enum column column, uint32_t *count)"
    print "{\n    *count = scb_table_places[column].count;"
    print "    return table_at(scb_table_places[column].rows);\n}"
    print "const char *scb_table_name(size_t index);"
    print "/* By name: what libseccomp's API calls it on an ABI that lacks it, or 0. */"
    print "const int16_t *scb_table_pseudo_numbers(void);"
    print "int scb_table_name_of_pseudo(int number); /* the first that has it, or -1 */"
}

# One struct holds it all, in the order of the columns, so that a family's part lies on few pages.
function tables(    r, c, s, count) {
    print "#include \"syscall_table.h\"\n\nconst struct table {"
    for (r = 1; r <= rows; r++) printf "    char n%d[%d];\n", r, length(name[r]) + 1
    print "    uint16_t offsets[TABLE_NAME_COUNT];"
    for (c = 1; c <= columns; c++) {
        count[c] = rank(c)
        printf "    int16_t slots_%s[TABLE_NAME_COUNT];\n", column[c]
        printf "    struct table_row rows_%s[%d];\n", column[c], count[c]
    }
    print "} scb_table = {"
    for (r = 1; r <= rows; r++) printf "    \"%s\",\n", name[r]
    print "    {"
    for (r = 1; r <= rows; r++) printf "        offsetof(struct table, n%d),\n", r
    for (c = 1; c <= columns; c++) {
        rank(c)
        print "    }, {"
        for (r = 1; r <= rows; r++) printf "        %d,\n", cell[r, c] == "" ? -1 : slot_of[cell[r, c]]
        print "    }, {"
        for (s = 0; s < count[c]; s++)
            printf "        {%s, %d, %d},\n", cell[row_of[s], c], row_of[s] - 1, last_row[cell[row_of[s], c]] - 1
    }
    print "    },\n};\n\nconst struct table_place scb_table_places[] = {"
    for (c = 1; c <= columns; c++)
        printf "    {offsetof(struct table, slots_%s), offsetof(struct table, rows_%s), %d},\n",
            column[c], column[c], count[c]
    print "};\n\nconst char *scb_table_name(size_t index)\n{"
    print "    return table_at(scb_table.offsets[index]);\n}\n"
    print "void scb_table_preload(enum column column)\n{\n    switch (column) {"
    for (c = 1; c <= columns; c++)
        printf "    case COLUMN_%s:\n        scb_preload_%s();\n        break;\n", toupper(column[c]), column[c]
    print "    }\n    const struct table_place place = scb_table_places[column];"
    print "    preload(table_at(place.slots),"
    print "            place.rows - place.slots + place.count * sizeof(struct table_row));\n}\n"
    print "int scb_table_find(enum column column, const char *name, size_t length)\n{"
    print "    switch (column) {"
    for (c = 1; c <= columns; c++)
        printf "    case COLUMN_%s:\n        return scb_find_%s(name, length);\n", toupper(column[c]), column[c]
    print "    }\n    return -1;\n}"
}

function pseudo_numbers(    r, seen) {
    print "#include \"syscall_table.h\"\n\nconst int16_t *scb_table_pseudo_numbers(void)\n{"
    print "    static const int16_t numbers[TABLE_NAME_COUNT] = {"
    for (r = 1; r <= rows; r++) printf "        %d,\n", pseudo[name[r]]
    print "    };\n    return numbers;\n}\n"
    # The numbers run down from -101 and from -10001, and this puts the two rows side by side.
    # Any other number may come to a place too, so the answer is checked.
    print "#define PLACE(number) (-(unsigned)(number) % 9750)\n"
    print "int scb_table_name_of_pseudo(int number)\n{"
    print "    static const int16_t names[] = { /* plus one */"
    for (r = 1; r <= rows; r++)
        if (pseudo[name[r]] && !seen[pseudo[name[r]]]++)
            printf "        [PLACE(%d)] = %d,\n", pseudo[name[r]], r
    print "    };\n    const size_t place = PLACE(number);"
    print "    const int name = place < sizeof names / sizeof *names ? names[place] - 1 : -1;"
    print "    return name >= 0 && scb_table_pseudo_numbers()[name] == number ? name : -1;\n}"
}

function hash(c,    r, other) {
    for (r = 1; r <= columns; r++) if (column[r] == compat[column[c]]) other = r
    print "%language=ANSI-C\n%struct-type\n%readonly-tables\n%global-table\n%pic\n%enum"
    print "%compare-lengths"
    print "%define initializer-suffix ,0\n%define lookup-function-name find"
    print "%{\n#include <string.h>\n#include \"syscall_table.h\""
    print "struct word;\nstatic const struct word *find(const char *, size_t);\n%}"
    print "struct word { int16_t name; int16_t index; };\n%%"
    for (r = 1; r <= rows; r++)
        if (cell[r, c] cell[r, other] != "") printf "%s, %d\n", name[r], r - 1
    printf "%%%%\nint scb_find_%s(const char *name, size_t length)\n{\n", column[c]
    print "    const struct word *word = find(name, length);\n    return word ? word->index : -1;\n}"
    printf "\nvoid scb_preload_%s(void)\n{\n", column[c]
    print "    preload(stringpool, sizeof stringpool_contents);\n    preload(wordlist, sizeof wordlist);"
    print "    preload(lengthtable, sizeof lengthtable);\n}"
}

END {
    if (output == "header") header()
    if (output == "tables") tables()
    if (output == "pseudo") pseudo_numbers()
    for (c = 1; c <= columns; c++) if (output == column[c]) hash(c)
}
