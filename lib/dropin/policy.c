/* From the rules that were added to the policy. */
#include "base/sort.h"
#include "dropin/filter.h"

/* A name's index has 16 bits. */
enum { MOST_NUMBERS = UINT16_MAX - TABLE_NAME_COUNT };

/* The rules of one ABI. Each number that the table lacks gets a name after the table's. */
struct selection {
    const struct filter *filter;
    const struct abi *abi;
    struct arena *arena;
    VECTOR(uint32_t) numbers; /* sorted */
};

/* Whether a call with this number can come from the ABI. */
static bool can_make(const struct selection *selection, uint32_t number)
{
    if (number == NO_SYSCALL)
        return selection->filter->attributes[ATTRIBUTE_MINUS_ONE];
    if (number > INT32_MAX) /* a pseudo number */
        return false;
    const enum abi_id id = selection->abi->id;
    return (id != ABI_X86_64 && id != ABI_X32) || (number >= X32_BIT) == (id == ABI_X32);
}

static bool selects(const struct selection *selection, const struct added_rule *rule)
{
    if (!rule->is_number)
        return rule->abis & abi_bit(selection->abi);
    /* x32's -1 is the very call that x86_64's is. */
    uint32_t abis = abi_bit(selection->abi);
    if (selection->abi->id == ABI_X86_64 && rule->syscall == NO_SYSCALL)
        abis |= abi_bit(&scb_abis[ABI_X32]);
    return rule->abis & abis && can_make(selection, rule->syscall);
}

static int compare_numbers(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static int collect_numbers(struct selection *selection)
{
    const struct contents *contents = &selection->filter->contents;
    for (size_t i = 0; i < contents->rules.count; i++) {
        const struct added_rule *rule = &contents->rules.items[i];
        if (rule->is_number && selects(selection, rule))
            TRY(PUSH(selection->arena, &selection->numbers, rule->syscall));
    }
    uint32_t *numbers = selection->numbers.items;
    SORT(numbers, selection->numbers.count, compare_numbers);
    size_t kept = 0;
    for (size_t i = 0; i < selection->numbers.count; i++)
        if (!kept || numbers[kept - 1] != numbers[i])
            numbers[kept++] = numbers[i];
    selection->numbers.count = kept;
    return kept > MOST_NUMBERS ? -E2BIG : 0;
}

static uint32_t name_of(const struct selection *selection, const struct added_rule *rule)
{
    if (!rule->is_number)
        return rule->syscall;
    size_t low = 0;
    for (size_t high = selection->numbers.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (selection->numbers.items[middle] < rule->syscall)
            low = middle + 1;
        else
            high = middle;
    }
    return TABLE_NAME_COUNT + (uint32_t)low;
}

static int write_book(const struct selection *selection, enum reading reading,
                      struct rulebook *book)
{
    const struct contents *contents = &selection->filter->contents;
    TRY(scb_rulebook_open(book, selection->filter->attributes[ATTRIBUTE_DEFAULT_ACTION], reading,
                          selection->numbers.count, selection->arena));
    size_t next_condition = 0;
    for (size_t i = 0; i < contents->rules.count; i++) {
        const struct added_rule *added = &contents->rules.items[i];
        struct rule rule = {.count = added->condition_count, .verdict = added->verdict};
        if (rule.count)
            rule.conditions = &contents->conditions.items[next_condition];
        next_condition += rule.count;
        if (selects(selection, added))
            TRY(scb_rulebook_add(book, name_of(selection, added), &rule));
    }
    return scb_rulebook_close(book);
}

/* The ABI's table, with the selection's numbers in their places. */
static int extend_table(const struct selection *selection, struct syscall_table *table)
{
    const struct syscall_table own = *table = table_of(selection->abi);
    if (!selection->numbers.count)
        return 0;
    table->count += (uint32_t)selection->numbers.count;
    struct table_row *rows = NEW(selection->arena, struct table_row, table->count);
    if (!rows)
        return -ENOMEM;
    table->rows = rows;
    uint32_t copied = 0;
    for (size_t i = 0; i < selection->numbers.count; i++) {
        const uint32_t number = selection->numbers.items[i];
        const uint16_t name = (uint16_t)(TABLE_NAME_COUNT + i);
        while (copied < own.count && own.rows[copied].number < number)
            *rows++ = own.rows[copied++];
        *rows++ = (struct table_row){number, name, name};
    }
    while (copied < own.count)
        *rows++ = own.rows[copied++];
    return 0;
}

/* Whether every ABI has every rule, as in a runtime's filter. One book then serves all. */
static bool is_uniform(const struct contents *contents)
{
    for (size_t i = 0; i < contents->rules.count; i++)
        if (contents->rules.items[i].abis != contents->abis || contents->rules.items[i].is_number)
            return false;
    return true;
}

int scb_filter_policy(const struct filter *filter, enum reading reading, struct policy *policy,
                      struct report *report)
{
    *policy = (struct policy){.default_verdict = filter->attributes[ATTRIBUTE_DEFAULT_ACTION],
                              .foreign_verdict = filter->attributes[ATTRIBUTE_FOREIGN_ACTION],
                              .without_jset = true};
    const bool uniform = is_uniform(&filter->contents);
    struct rulebook book;
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++) {
        if (!(filter->contents.abis & abi_bit(abi)))
            continue;
        struct selection selection = {filter, abi, report->arena, {0}};
        if (!uniform)
            TRY(collect_numbers(&selection));
        if (!uniform || !policy->abi_count)
            TRY(write_book(&selection, reading, &book));
        struct syscall_table table;
        TRY(extend_table(&selection, &table));
        TRY(scb_policy_add_part(policy, abi, table, &book, report));
        const bool is_last = filter->contents.abis >> abi->id == 1;
        if (!uniform || is_last)
            scb_rulebook_free_pages(&book);
    }
    return 0;
}
