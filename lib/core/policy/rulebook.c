#include "policy/rulebook.h"

#include "policy/narrow.h"
#include "policy/order.h"

typedef VECTOR(struct rule) rule_vector;

int scb_rulebook_open(struct rulebook *book, uint32_t default_verdict, enum reading reading,
                      size_t extra_names, struct arena *arena)
{
    const size_t names = TABLE_NAME_COUNT + extra_names;
    *book = (struct rulebook){.arena = arena,
                              .default_verdict = default_verdict,
                              .reading = reading,
                              .pages = NEW(arena, struct page, names),
                              .page_count = names};
    if (!book->pages)
        return -ENOMEM;
    for (size_t name = 0; name < names; name++)
        book->pages[name].verdict = default_verdict;
    return 0;
}

int scb_rulebook_add_conditional(struct rulebook *book, uint32_t name, const struct rule *rule)
{
    book->pages[name].conditional = true;
    struct rule placed = *rule;
    placed.syscall = name;
    placed.place = book->places;
    return PUSH(book->arena, &book->rules, placed);
}

int scb_rulebook_close(struct rulebook *book)
{
    /* A rule without conditions also beats the rules before it. */
    struct rule *rules = book->rules.items;
    size_t kept = 0;
    for (size_t i = 0; i < book->rules.count; i++)
        if (!book->pages[rules[i].syscall].place)
            rules[kept++] = rules[i];
    book->rules.count = kept;
    return scb_order_ladders(rules, kept, book->arena);
}

void scb_rulebook_free_pages(struct rulebook *book)
{
    scb_release(book->arena, book->pages, book->page_count * sizeof *book->pages);
    book->pages = NULL;
}

static int add_entry(struct rulebook *book, const struct profile *profile, uint32_t index)
{
    const struct entry *entry = &profile->entries[index];
    struct rule rule = rule_of_entry(profile, index, 0);
    for (uint32_t i = 0; i < entry->name_count; i++) {
        const int name = entry->names[i].index;
        for (uint32_t alternative = 0; name >= 0 && alternative < alternatives(entry);
             alternative++) {
            if (entry->any_of)
                rule = rule_of_entry(profile, index, alternative);
            TRY(scb_rulebook_add(book, (uint32_t)name, &rule));
        }
    }
    return 0;
}

int scb_rulebook_of(struct rulebook *book, const struct profile *profile, enum reading reading,
                    struct arena *arena)
{
    TRY(scb_rulebook_open(book, profile->default_verdict, reading, 0, arena));
    for (uint32_t index = 0; index < profile->entry_count; index++)
        if (!profile->entries[index].left_out)
            TRY(add_entry(book, profile, index));
    return scb_rulebook_close(book);
}

/* Appends a name's rules that count, in no particular order. */
static int gather(const struct rulebook *book, uint32_t name, rule_vector *rules)
{
    const struct page *page = &book->pages[name];
    if (page->place) {
        const struct rule unconditional = {
            .verdict = page->verdict, .entry = page->entry, .place = page->place};
        return PUSH(book->arena, rules, unconditional);
    }
    if (!page->conditional)
        return 0;
    const struct rule_list own = scb_rules_for(book->rules.items, book->rules.count, name);
    TRY(RESERVE(book->arena, rules, own.count));
    for (size_t i = 0; i < own.count; i++)
        rules->items[rules->count++] = own.rules[i];
    return 0;
}

static int inherit(const struct rulebook *book, const struct abi *abi, uint32_t multiplexer,
                   rule_vector *rules)
{
    for (const struct multiplexed *call = scb_multiplexed;
         call < scb_multiplexed + MULTIPLEXED_COUNT; call++) {
        if (call->multiplexer != multiplexer)
            continue;
        const size_t first = rules->count;
        TRY(gather(book, call->name, rules));
        for (size_t i = first; i < rules->count; i++)
            TRY(scb_rule_multiplex(&rules->items[i], call, book->default_verdict, abi,
                                   book->arena));
    }
    return 0;
}

/* The page whose rule without conditions came first, or NULL if neither has one. */
static const struct page *first_unconditional(const struct page *a, const struct page *b)
{
    if (a->place && (!b->place || a->place <= b->place))
        return a;
    return b->place ? b : NULL;
}

int scb_ruling_of(const struct rulebook *book, const struct abi *abi, uint32_t name,
                  struct ruling *ruling)
{
    const int slot = name < TABLE_NAME_COUNT ? slot_of_index(abi, (int)name) : -1;
    struct table_row row = {.name = (uint16_t)name, .other_name = (uint16_t)name};
    if (slot >= 0)
        row = table_of(abi).rows[slot];
    *ruling = (struct ruling){
        .unconditional = first_unconditional(&book->pages[row.name], &book->pages[row.other_name])};
    if (ruling->unconditional)
        return 0;

    rule_vector rules = {0};
    TRY(gather(book, row.name, &rules));
    if (row.other_name != row.name)
        TRY(gather(book, row.other_name, &rules));
    if (is_multiplexer(name))
        TRY(inherit(book, abi, name, &rules));
    for (size_t i = 0; book->reading == READING_NARROW && i < rules.count; i++)
        TRY(scb_rule_narrow(&rules.items[i], abi, name, book->arena));
    const struct callee callee = {abi, name};
    TRY(scb_order_rules(rules.items, &rules.count, abi_width(abi),
                        book->reading == READING_BOTH ? &callee : NULL, book->arena));
    ruling->rules = (struct rule_list){rules.items, rules.count};
    return 0;
}
