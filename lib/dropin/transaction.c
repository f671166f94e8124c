/* A transaction keeps a copy of the filter's rules and architectures. Attributes are not part of
 * it. */
#include "dropin/filter.h"

struct transaction {
    struct arena arena; /* holds this struct too */
    struct contents before;
    struct transaction *outer;
};

int scb_transaction_start(struct filter *filter)
{
    if (!is_usable(filter))
        return -EINVAL;
    struct arena arena = {0};
    struct transaction *transaction = NEW(&arena, struct transaction, 1);
    if (!transaction || scb_contents_append(&transaction->before, &filter->contents, &arena) < 0) {
        scb_arena_free(&arena);
        return -ENOMEM;
    }
    transaction->arena = arena;
    transaction->outer = filter->transaction;
    filter->transaction = transaction;
    return 0;
}

void scb_transaction_end(struct filter *filter)
{
    struct arena arena = filter->transaction->arena;
    filter->transaction = filter->transaction->outer;
    scb_arena_free(&arena);
}

int scb_transaction_commit(struct filter *filter)
{
    if (!is_usable(filter))
        return -EINVAL;
    if (filter->transaction)
        scb_transaction_end(filter);
    return 0;
}

void scb_transaction_reject(struct filter *filter)
{
    if (!is_usable(filter) || !filter->transaction)
        return;
    /* Rules and conditions are only ever appended, but a rule may have lost an architecture. */
    const struct contents *before = &filter->transaction->before;
    struct contents *contents = &filter->contents;
    contents->abis = before->abis;
    contents->conditions.count = before->conditions.count;
    contents->rules.count = before->rules.count;
    for (size_t i = 0; i < before->rules.count; i++)
        contents->rules.items[i] = before->rules.items[i];
    scb_transaction_end(filter);
    scb_filter_changed(filter);
}
