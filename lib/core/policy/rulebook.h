/*
 * Which rules count, and in which order they are tried: rules 3 and 5 to 7 of docs/meaning.md.
 * The policy, the warnings and `explain` all ask here.
 */
#pragma once

#include "policy/rule.h"

/* What the book knows of one name. */
struct page {
    uint32_t verdict; /* of its first rule without conditions, or else the default */
    uint32_t place;   /* of that rule; 0 if there is none */
    uint16_t entry;
    bool named;       /* by any rule, even a dropped one */
    bool conditional; /* it has rules with conditions */
};

struct rulebook {
    struct arena *arena;
    uint32_t default_verdict;
    struct page *pages; /* by index in the table of names */
    size_t page_count;
    VECTOR(struct rule) rules; /* those with conditions; `syscall` is a name's index */
    uint32_t places;
    /* Rulings are narrowed under READING_NARROW. Under READING_BOTH they are as written, in an
     * order that is right for both. */
    enum reading reading;
};

/* How one syscall is decided on one ABI. */
struct ruling {
    const struct page *unconditional; /* decides every call; or NULL */
    struct rule_list rules;           /* otherwise the first of these that matches decides */
};

/* Open a book, add the rules in their author's order, and close it before asking anything.
 * `extra_names` follow the table's, and stand for numbers that it lacks. */
int scb_rulebook_open(struct rulebook *book, uint32_t default_verdict, enum reading reading,
                      size_t extra_names, struct arena *arena);
/* For scb_rulebook_add() alone, which is inline: most rules only fill in a page. */
int scb_rulebook_add_conditional(struct rulebook *book, uint32_t name, const struct rule *rule);
static inline int scb_rulebook_add(struct rulebook *book, uint32_t name, const struct rule *rule)
{
    struct page *page = &book->pages[name];
    page->named = true;
    if (rule->verdict == book->default_verdict || page->place)
        return 0;
    const uint32_t place = ++book->places;
    if (rule->count)
        return scb_rulebook_add_conditional(book, name, rule);
    *page = (struct page){rule->verdict, place, (uint16_t)rule->entry, true, false};
    return 0;
}
int scb_rulebook_close(struct rulebook *book);

/* Ends a book's use early, so that later stages find its memory. A policy made of it stays good. */
void scb_rulebook_free_pages(struct rulebook *book);

/* The first three, for the entries that a profile selects. The book points into the profile. */
int scb_rulebook_of(struct rulebook *book, const struct profile *profile, enum reading reading,
                    struct arena *arena);

/* The ABI may lack the name. -E2BIG if the rules are too many to put in order. */
int scb_ruling_of(const struct rulebook *book, const struct abi *abi, uint32_t name,
                  struct ruling *ruling);

/* Whether a syscall's page is all there is to its ruling, as it is for most. */
static inline bool page_decides(const struct page *pages, const struct table_row *row)
{
    return !pages[row->name].conditional && row->other_name == row->name &&
           !is_multiplexer(row->name);
}
