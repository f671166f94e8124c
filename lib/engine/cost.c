/*
 * libseccomp's time is no function of the number of conditions: it grows with up to the sixth power
 * of the rules on one syscall, and the cube of the program's length. So this counts the steps of
 * each of its slow loops, which are the same in 2.5 and 2.6, and weighs them by measured times.
 */
#include "engine/cost.h"

#include <errno.h>
#include <stdlib.h>

#include "engine/tree.h"

enum step {
    STEP_RULE,        /* adding a rule, whatever came before */
    STEP_EARLIER,     /* each rule walks the list of all earlier ones */
    STEP_SEARCH,      /* and searches its syscall's tree: see tree.c */
    STEP_BLOCK,       /* making a block of code, once for every path that leads to a test */
    STEP_BUCKET,      /* looking for its twin in a hash table that has eight buckets */
    STEP_TWIN,        /* walking to the end of the list of its twins */
    STEP_LAYOUT,      /* placing a block starts again from the end, and looks up every jump */
    STEP_COLD_LAYOUT, /* the same, once the table has outgrown the processor's cache */
    STEP_KINDS
};

/* Tenths of a nanosecond; docs/benchmark.md says how well they fit. STEP_BUCKET also stands for the
 * passes that resolve jumps, which grow as it does. */
static const uint64_t weights[STEP_KINDS] = {
    [STEP_RULE] = 10000, [STEP_EARLIER] = 100, [STEP_SEARCH] = 150, [STEP_BLOCK] = 2000,
    [STEP_BUCKET] = 650, [STEP_TWIN] = 70,     [STEP_LAYOUT] = 38,  [STEP_COLD_LAYOUT] = 75,
};

enum { BUCKETS = 8, CACHED_BLOCKS = 3072, CACHED_TABLE = 2560, INDEX_SIZE = 4096 };

/* Blocks are numbered from 1, in the order in which libseccomp makes them. */
typedef uint32_t block_id;

struct block_key {
    uint32_t operation, mask, value;
    block_id on[2]; /* false, true; 0 for none */
};

enum { RETURNS = 1 << 16, DISPATCHES }; /* operations, beside those of tests */

struct block {
    struct block_key key;
    uint32_t twins;
    block_id same_hash;
    block_id placed_by; /* 0 until it is placed */
};

struct estimate {
    struct arena *arena;
    uint64_t steps[STEP_KINDS];
    VECTOR(struct block) blocks;
    VECTOR(block_id) dispatches; /* for each ABI, from the end of its code */
    block_id *index;
    size_t placed; /* blocks that a call can reach */
};

static uint64_t total(const struct estimate *estimate)
{
    uint64_t tenths = 0;
    for (size_t i = 0; i < STEP_KINDS; i++)
        tenths += estimate->steps[i] * weights[i];
    return tenths / 10;
}

static uint32_t hash_of(const struct block_key *key)
{
    const uint32_t words[] = {key->operation, key->mask, key->value, key->on[0], key->on[1]};
    uint32_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash = (uint32_t)((hash ^ words[i]) * UINT64_C(0x9e3779b1) >> 13);
    return hash % INDEX_SIZE;
}

static int make_block(struct estimate *estimate, struct block_key key, block_id *made)
{
    block_id *head = &estimate->index[hash_of(&key)];
    block_id id = *head;
    while (id && memcmp(&estimate->blocks.items[id].key, &key, sizeof key) != 0)
        id = estimate->blocks.items[id].same_hash;
    if (!id) {
        id = (block_id)estimate->blocks.count;
        TRY(PUSH(estimate->arena, &estimate->blocks, ((struct block){key, 0, *head, 0})));
        *head = id;
    }
    estimate->steps[STEP_BLOCK]++;
    estimate->steps[STEP_BUCKET] += id / BUCKETS;
    /* The twins lie scattered among all blocks, so ever more of the walk misses the caches. */
    const uint64_t slowness = 1 + estimate->steps[STEP_BLOCK] / CACHED_BLOCKS;
    estimate->steps[STEP_TWIN] += slowness * estimate->blocks.items[id].twins++;
    *made = id;
    return 0;
}

static struct tree_test *reversed(struct tree_test *tests)
{
    struct tree_test *done = NULL;
    while (tests) {
        struct tree_test *next = tests->alternative;
        tests->alternative = done;
        done = tests;
        tests = next;
    }
    return done;
}

/* `*code` is where a call goes if nothing here matches, and becomes the start of this code. */
static int make_branch(struct estimate *estimate, const struct tree_branch *branch, block_id *code)
{
    if (branch->decides)
        return make_block(estimate, (struct block_key){RETURNS, 0, branch->verdict, {0}}, code);
    struct tree_test *last = reversed(branch->tests);
    for (const struct tree_test *test = last; test; test = test->alternative) {
        const uint32_t operation = (uint32_t)test->word << 8 | test->op;
        struct block_key key = {operation, test->mask, test->value, {*code, *code}};
        TRY(make_branch(estimate, &test->on[true], &key.on[true]));
        TRY(make_branch(estimate, &test->on[false], &key.on[false]));
        TRY(make_block(estimate, key, code));
    }
    reversed(last);
    return 0;
}

/* Adds a syscall's rules, and makes its code. */
static int make_syscall(struct estimate *estimate, const struct abi *abi, const struct offer *offer,
                        uint64_t limit, block_id *code)
{
    /* A multiplexer gets its rules again with each of its calls, when its tree is at its largest.
     */
    const uint64_t rounds = is_multiplexer(table_of(abi).rows[offer->slot].name) ? 3 : 1;
    struct tree tree = {0};
    for (size_t i = 0; i < offer->list.count && total(estimate) <= limit; i++) {
        const uint64_t before = tree.visits;
        TRY(scb_tree_add(&tree, &offer->list.rules[i], abi->public.bits == 64, estimate->arena));
        estimate->steps[STEP_SEARCH] += rounds * (tree.visits - before);
    }
    return make_branch(estimate, &tree.root, code);
}

/* The syscalls with the most tests come last in the program, and are made first. */
static int by_conditions(const void *left, const void *right)
{
    const struct offer *a = left;
    const struct offer *b = right;
    return a->conditions != b->conditions ? ORDER(b->conditions, a->conditions)
                                          : ORDER(b->slot, a->slot);
}

static int make_abi(struct estimate *estimate, const struct offers *offers, uint64_t limit)
{
    const size_t count = offers->syscalls.count;
    if (!count)
        return 0;
    struct offer *sorted =
        scb_copy(estimate->arena, offers->syscalls.items, count * sizeof *sorted);
    if (!sorted)
        return -ENOMEM;
    qsort(sorted, count, sizeof *sorted, by_conditions);
    uint64_t rules = 0;
    for (size_t i = 0; i < count; i++)
        rules += sorted[i].list.count;
    estimate->steps[STEP_RULE] += rules;
    estimate->steps[STEP_EARLIER] += rules * rules / 2;

    block_id next = 0;
    for (size_t i = 0; i < count && total(estimate) <= limit; i++) {
        const uint32_t unique = (uint32_t)estimate->dispatches.count;
        struct block_key key = {DISPATCHES, 0, unique, {next, 0}};
        TRY(make_syscall(estimate, offers->part->abi, &sorted[i], limit, &key.on[true]));
        TRY(make_block(estimate, key, &next));
        estimate->blocks.items[next].placed_by = next;
        TRY(PUSH(estimate->arena, &estimate->dispatches, next));
    }
    return 0;
}

static block_id unplaced_target(const struct block *blocks, block_id from)
{
    for (int side = 1; side >= 0; side--) {
        const block_id target = blocks[from].key.on[side];
        if (target && !blocks[target].placed_by)
            return target;
    }
    return 0;
}

/* Places what a dispatch leads to. `behind` is the cost of one pass over the finished code. */
static void lay_out(struct estimate *estimate, block_id dispatch, uint64_t *behind)
{
    struct block *blocks = estimate->blocks.items;
    const bool cached = estimate->blocks.count < CACHED_TABLE;
    for (block_id at = dispatch;;) {
        const block_id target = unplaced_target(blocks, at);
        if (target) {
            estimate->steps[cached ? STEP_LAYOUT : STEP_COLD_LAYOUT] += *behind;
            blocks[target].placed_by = at;
            at = target;
            continue;
        }
        estimate->placed++;
        *behind += 2 + (blocks[at].key.on[false] + blocks[at].key.on[true]) / BUCKETS;
        if (at == dispatch)
            return;
        at = blocks[at].placed_by;
    }
}

static int count_steps(struct estimate *estimate, const struct offers *abis, size_t count,
                       uint64_t limit)
{
    estimate->index = NEW(estimate->arena, block_id, INDEX_SIZE);
    if (!estimate->index)
        return -ENOMEM;
    TRY(PUSH(estimate->arena, &estimate->blocks, (struct block){0}));
    size_t starts[FAMILY_LIMIT + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        TRY(make_abi(estimate, &abis[i], limit));
        starts[i + 1] = estimate->dispatches.count;
    }
    uint64_t behind = 0;
    for (size_t i = count; i-- > 0;)
        for (size_t j = starts[i]; j < starts[i + 1]; j++)
            lay_out(estimate, estimate->dispatches.items[j], &behind);
    return 0;
}

int scb_libseccomp_cost(const struct offers *abis, size_t count, uint64_t limit, struct cost *cost)
{
    SCOPED_ARENA arena = {0};
    struct estimate estimate = {.arena = &arena};
    TRY(count_steps(&estimate, abis, count, limit));
    *cost = (struct cost){total(&estimate), estimate.placed};
    return 0;
}
