/* What files were found to hold, before bases are merged. */
#pragma once

#include <sys/types.h>

#include "input/origin.h"
#include "input/table.h"
#include "options.h"

/* All but an operand only lend bases. Between bases of one name, the lower rank wins. */
enum rank { RANK_OF_OPERAND, RANK_OF_BASE, RANK_OF_OTHER_SIDE };

struct file {
    const char *name;
    dev_t device;
    ino_t inode;
    size_t entries;
    enum rank rank;
};

/* A profile, or the reason why there is none where one was expected. */
struct entry {
    struct entry *next;
    struct file *file;
    size_t number;     /* in its file, from 1 */
    const char *name;  /* NULL if it has none */
    const char *scope; /* its namespace, or its ConfigMap; NULL if it has none */

    /* The library gets these bytes if there are any, and otherwise the node as JSON. */
    char *data;
    size_t size;
    struct source *source; /* of the bytes, if they are text */
    const struct node *node;

    bool is_resource; /* a SeccompProfile, which can have a base and be one */
    struct entry *namesake;

    const char *failure; /* why the file could not be read */
    const struct finding_kind *finding;
    struct position position;
    const char *word; /* that stands there, or NULL */
    const char *message;
};

struct entries {
    struct pool *pool;
    struct entry *first, *last;
    struct table resources; /* by name */
    struct entries *strays; /* NULL unless they are wanted */
};

/* How readily a file without a profile is passed over. */
enum demand {
    DEMAND_PROFILE, /* never */
    DEMAND_IN_JSON, /* unless it is JSON that wraps nothing */
    DEMAND_NOTHING, /* unless it is broken, and may have been meant as a profile */
};

struct entry *add_entry(struct entries *entries, struct file *file);
void set_finding(struct entry *entry, const struct finding_kind *kind, const struct node *node,
                 const char *message);

/* Whether a command reports on it. */
bool is_shown(const struct entry *entry);
/* Its name with its scope, or else its number. */
const char *full_name_of(struct pool *pool, const struct entry *entry);
/* The input needs both this pool and that of the entries. */
void make_input(struct input *input, struct pool *pool, struct entries *entries,
                const struct entry *entry, const struct arguments *arguments);

/* "-" is standard input. A file that cannot be read gets a complaint, and an entry that says so. */
void add_file(struct entries *entries, const char *path, enum rank rank, enum demand demand);
/* The same, except that a directory stands for the files below it, which are under `demand`. */
void add_path(struct entries *entries, const char *path, enum rank rank, enum demand demand);

/* The paths of --base. */
void add_bases(struct entries *entries, const struct arguments *arguments);

/* Adds the profiles in one document. */
void unwrap(struct entries *entries, struct file *file, const struct node *document);
/* Adds a warning for what looks like a profile in the documents, and is in no entry from `taken`
 * on. */
void add_strays(struct entries *strays, const struct file *file, const struct node *documents,
                const struct entry *taken);
bool is_bare_profile(const struct node *node);
/* Whether it is an object that holds profiles if it holds anything of interest. */
bool is_wrapper(const struct node *node);
/* Whether broken text was probably meant as a profile. */
bool speaks_of_seccomp(const struct source *source);

/* Gives a SeccompProfile without a base that means the same. If it cannot, it adds an error and
 * gives the profile's own rules. */
const struct node *resolve_bases(struct entries *entries, const struct entry *entry,
                                 struct input *input);

/* Merges the rules of specs as the operator does. The first is the input's own, and each further
 * one is the base of the one before. Gives an array, or NULL after adding an error. */
struct node *merge_rules(const struct node *const *specs, size_t count, struct input *input);
