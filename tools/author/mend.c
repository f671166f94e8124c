/*
 * check and audit say what is wrong, and a remedy makes a small edit for each syscall of a finding.
 * An edit stays only if the finding goes, no other comes, and the exact comparison shows no more
 * change than that remedy may make. It ends when no edit stays, so a second run changes nothing.
 */
#include "author/mend.h"

#include "author/remedy.h"
#include "author/vet.h"
#include "cli/table.h"
#include "comparison/phrase.h"
#include "names/capabilities.h"

enum { ANY_CHANGE = LOOSER | STRICTER | OTHER_DATA, MOST_CODES = 4 };

static bool add_guard(const struct edit *edit)
{
    return guard_rules(edit->document, edit->target, edit->arena);
}

/* clang-format off */
static const struct remedy {
    const char *codes[MOST_CODES];
    bool (*apply)(const struct edit *edit);
    unsigned attempts;
    unsigned changes; /* that it may make to its syscall: bits of enum direction */
    const char *done;
} remedies[] = {
    {{"software-refuses", "runtime-looser", "runtime-stricter", "overlap"}, separate_rules,
     SEPARATE_ATTEMPTS, 0, "rewritten with the same meaning, so that libseccomp keeps it"},
    {{"runtime-looser", "runtime-stricter"}, add_guard, 1, 0,
     "kept from being lost in libseccomp, by a rule that denies the defunct lookup_dcookie"},
    {{"runtime-looser"}, deny_ipc_versions, 1, 0,
     "given a rule for every version of each denied call, which libseccomp does not make"},
    {{"wide-argument", "ignored-bits"}, tighten_rules, TIGHTEN_ATTEMPTS, STRICTER | OTHER_DATA,
     "rewritten, so that no call gets past with bits that the kernel ignores"},
    {{"cannot-start"}, allow_need, 1, ANY_CHANGE, "allowed, as a container needs them to start"},
    {{"missing-successor"}, allow_successor, 1, ANY_CHANGE,
     "allowed for the jobs of older calls, with the conditions of those"},
    {{"startup-call", "rare-call"}, allow_need, 1, ANY_CHANGE, "allowed, as the C library needs them"},
    {{"no-fallback"}, answer_enosys, 1, ANY_CHANGE,
     "given ENOSYS, so that the C library goes on to an older call"},
};
/* clang-format on */

/* Beside a target with the user's capabilities stand two with none and with all, which show the
 * other rules of a template. What those lack is no need. */
enum { VIEWS = 3, MOST_TARGETS = ABI_COUNT * VIEWS };

struct mender {
    const struct setup *setup;
    struct arena *arena;
    struct scbpf_target targets[MOST_TARGETS];
    size_t target_count, abi_count; /* the first of the targets are the user's, one for each ABI */
    uint32_t fleet;

    struct document document;
    objections found[MOST_TARGETS];
    bool mended[COUNT_OF(remedies)][TABLE_NAME_COUNT];
};

/* One remedy, for some of a target's objections. */
struct job {
    const struct remedy *remedy;
    size_t target;
    const struct objection *items;
    size_t count;
};

static bool treats(const struct remedy *remedy, const struct objection *objection)
{
    for (size_t i = 0; i < MOST_CODES && remedy->codes[i]; i++)
        if (has_code(objection, remedy->codes[i]))
            return true;
    return false;
}

/* Allowing a call can make another needed, as a signal's handler needs its return. */
static bool is_need(const struct objection *objection)
{
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (remedies[i].changes == ANY_CHANGE && treats(&remedies[i], objection))
            return true;
    return false;
}

static bool is_in_job(const struct job *job, int name)
{
    for (size_t i = 0; i < job->count; i++)
        if (job->items[i].name == name)
            return true;
    return false;
}

static bool keeps_meaning(const struct mender *mender, const struct job *job,
                          const struct document *draft, const struct scbpf_target *target)
{
    SCOPED_ARENA arena = {0};
    const struct meaning *before = meaning_of(&mender->document, target, &arena);
    const struct meaning *after = meaning_of(draft, target, &arena);
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        for (uint32_t name = 0; covers(after, abi) && name < TABLE_NAME_COUNT; name++) {
            /* A multiplexer inherits what has changed. */
            const unsigned allowed =
                job->remedy->changes | (is_multiplexer(name) ? STRICTER | OTHER_DATA : 0);
            if ((is_multiplexer(name) || is_in_job(job, (int)name)) &&
                slot_of_index(abi, (int)name) >= 0 &&
                departures(after, (struct goal){&before, 1, UNION}, abi, name) & ~allowed)
                return false;
        }
    return true;
}

/* Whether an objection that is new has only come into view. */
static bool was_hidden(const struct job *job, objections before, const struct objection *objection)
{
    if (job->remedy->changes == ANY_CHANGE)
        return is_need(objection);
    /* A wider denial has more siblings, in the finding that it had already. */
    if (job->remedy->apply == tighten_rules)
        return has_code(objection, "sibling-call") &&
               has_objection(before, objection->code, job->items->name);
    /* libseccomp stops at the first rule that it refuses. */
    return has_code(job->items, "software-refuses") && objection->name != NO_NAME &&
           !is_in_job(job, objection->name);
}

static bool is_better(const struct mender *mender, const struct job *job, size_t target,
                      objections after)
{
    const objections before = mender->found[target];
    for (size_t i = 0; i < after.count; i++) {
        const struct objection *each = &after.items[i];
        if (target == job->target && treats(job->remedy, each) && is_in_job(job, each->name))
            return false;
        if (!has_objection(before, each->code, each->name) && !was_hidden(job, before, each))
            return false;
    }
    return true;
}

static bool apply(const struct mender *mender, const struct job *job, unsigned attempt,
                  struct document *draft)
{
    bool changed = false;
    for (size_t i = 0; i < job->count; i++)
        changed |= job->remedy->apply(&(struct edit){draft, &mender->targets[job->target],
                                                     mender->fleet, (uint32_t)job->items[i].name,
                                                     attempt, mender->arena});
    return changed;
}

static bool try_job(struct mender *mender, const struct job *job, unsigned attempt)
{
    struct document draft = mender->document;
    if (!apply(mender, job, attempt, &draft))
        return false;
    objections found[MOST_TARGETS];
    for (size_t done = 0; done < mender->target_count; done++) {
        const size_t i = (job->target + done) % mender->target_count;
        if (!keeps_meaning(mender, job, &draft, &mender->targets[i]))
            return false;
        found[i] = vet(mender->setup, &mender->targets[i], &draft, CHECK_AND_AUDIT, mender->arena);
        if (!is_better(mender, job, i, found[i]))
            return false;
    }
    mender->document = draft;
    memcpy(mender->found, found, mender->target_count * sizeof *found);
    for (size_t i = 0; i < job->count; i++)
        mender->mended[job->remedy - remedies][job->items[i].name] = true;
    return true;
}

/* Checking is the cost, so all edits are tried at once, and then by halves. */
static bool run_job(struct mender *mender, struct job job)
{
    for (unsigned attempt = 0; attempt < (job.count == 1 ? job.remedy->attempts : 1); attempt++)
        if (try_job(mender, &job, attempt))
            return true;
    if (job.count < 2)
        return false;
    struct job rest = job;
    job.count /= 2;
    rest.items += job.count;
    rest.count -= job.count;
    const bool changed = run_job(mender, job);
    return run_job(mender, rest) || changed;
}

static bool run_remedy(struct mender *mender, const struct remedy *remedy, size_t target)
{
    const objections all = mender->found[target];
    struct objection *items = TAKE(mender->arena, struct objection, all.count);
    struct job job = {remedy, target, items, 0};
    for (size_t i = 0; i < all.count; i++) {
        const struct objection *each = &all.items[i];
        struct document draft = mender->document;
        if (each->name != NO_NAME && treats(remedy, each) && !is_in_job(&job, each->name) &&
            (remedy->attempts > 1 ||
             apply(mender, &(struct job){remedy, target, each, 1}, 0, &draft)))
            items[job.count++] = *each;
    }
    return run_job(mender, job);
}

static uint64_t tested_capabilities(const struct mender *mender)
{
    const struct profile profile =
        profile_of(&mender->document, &mender->setup->target, mender->arena);
    uint64_t tested = 0;
    for (size_t i = 0; i < profile.entry_count; i++) {
        const struct entry *entry = &profile.entries[i];
        tested |= gates_of(entry)->includes.capabilities | gates_of(entry)->excludes.capabilities;
    }
    return tested;
}

static void add_targets(struct mender *mender, const struct abi *const *abis)
{
    enum { CAPABILITY_BITS = 64 };
    const char **all = TAKE(mender->arena, const char *, CAPABILITY_BITS + 1);
    size_t count = 0;
    for (uint64_t rest = tested_capabilities(mender); rest; rest &= rest - 1)
        all[count++] = scb_capability_name(rest);
    const char *const *views[VIEWS] = {mender->setup->target.capabilities, all + count, all};
    for (size_t view = 0; view < (count ? VIEWS : 1); view++)
        for (size_t i = 0; i < mender->abi_count; i++) {
            struct scbpf_target *target = &mender->targets[mender->target_count++];
            *target = mender->setup->target;
            target->abi = abis[i]->public.name;
            target->capabilities = views[view];
            mender->fleet |= 1U << abis[i]->id;
        }
}

static struct words names_in(const bool set[TABLE_NAME_COUNT])
{
    struct words names = {0};
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (set[name])
            add_word(&names, scb_table_name(name));
    sort_words(&names);
    return names;
}

/* One remark for each code. */
static void remark_on_the_rest(const struct mender *mender, struct publisher *publisher)
{
    objections left = {0};
    for (size_t i = 0; i < mender->abi_count; i++)
        for (size_t j = 0; j < mender->found[i].count; j++)
            if (mender->found[i].items[j].severity != SCBPF_NOTE)
                must(PUSH(mender->arena, &left, mender->found[i].items[j]));
    SCOPED_TABLE said = {0};
    for (size_t i = 0; i < left.count; i++) {
        struct objection *first = &left.items[i];
        if (*slot_of(&said, first->code))
            continue;
        *slot_of(&said, first->code) = first;
        bool set[TABLE_NAME_COUNT] = {0};
        for (const struct objection *each = first; each < left.items + left.count; each++)
            if (has_code(each, first->code) && each->name != NO_NAME)
                set[each->name] = true;
        SCOPED_WORDS names = names_in(set);
        if (names.count && first->severity != SCBPF_ERROR)
            remark(publisher, &names, "left to the author [%s]", first->code);
        else
            remark(publisher, NULL, "left to the author [%s]: %s", first->code, first->message);
    }
}

void mend(struct document *document, const struct abi *const *abis, size_t count,
          struct publisher *publisher, struct arena *arena)
{
    struct mender *mender = TAKE(arena, struct mender, 1);
    mender->setup = publisher->setup;
    mender->arena = arena;
    mender->document = *document;
    mender->abi_count = count;
    add_targets(mender, abis);
    for (size_t i = 0; i < mender->target_count; i++)
        mender->found[i] =
            vet(mender->setup, &mender->targets[i], document, CHECK_AND_AUDIT, arena);
    for (bool changed = true; changed;) {
        changed = false;
        for (const struct remedy *remedy = remedies; remedy < remedies + COUNT_OF(remedies);
             remedy++)
            for (size_t i = 0; i < (remedy->changes == ANY_CHANGE ? count : mender->target_count);
                 i++)
                changed |= run_remedy(mender, remedy, i);
    }
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        SCOPED_WORDS names = names_in(mender->mended[i]);
        remark(publisher, &names, "%s", remedies[i].done);
    }
    remark_on_the_rest(mender, publisher);
    *document = mender->document;
}
