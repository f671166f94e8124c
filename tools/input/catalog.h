/* All that the files were found to hold, before bases are merged. */
#pragma once

#include <sys/types.h>

#include "cli/table.h"
#include "input/input.h"

/* All but an operand only lend bases. Between bases of one name, the lower rank wins. */
enum rank { RANK_OF_OPERAND, RANK_OF_BASE, RANK_OF_OTHER_SIDE };

struct file {
    const char *name;
    enum rank rank;
    char *data; /* NULL if it cannot be read */
    size_t size;
    dev_t device;
    ino_t inode;
    size_t count;      /* of what was found in it */
    size_t merge_work; /* of all its profiles, since each can bring a large base again */
};

/* A profile, a program, or the reason why there is none where one was expected. */
struct found {
    struct found *next;
    struct file *file;
    size_t number; /* in its file, from 1 */
    enum input_kind kind;
    const char *name;  /* NULL if it has none */
    const char *scope; /* its namespace, or the object that holds it; NULL if it has none */
    struct node *node; /* a profile's root */
    bool is_unusual;   /* it stands elsewhere than in a document, a List or a ConfigMap */
    struct report findings;
    const char *failure; /* why the file could not be read */

    /* Of a SeccompProfile, which can be a base. */
    struct found *namesake;
    const struct document *as_base; /* read on first use */
};

struct found_list {
    struct found *first, *last;
};

struct catalog {
    const struct arguments *arguments;
    unsigned flags;
    struct arena arena;
    struct found_list list, strays;
    struct table resources; /* by name */

    /* The input at hand, and what comes after it. */
    struct arena input_arena;
    struct input input;
    struct found *next;
    struct file *operand;
};

/* How readily a file without a profile is passed over. */
enum demand {
    DEMAND_PROFILE, /* never */
    DEMAND_IN_JSON, /* unless it is JSON, and no Kubernetes object */
    DEMAND_NOTHING, /* unless it is broken, and may have been meant as a profile */
};

struct catalog *new_catalog(const struct arguments *arguments, unsigned flags);

/* One that is in no list yet. */
struct found *new_found(struct catalog *catalog, struct file *file);
void append_found(struct found_list *list, struct found *found);
/* Numbers it, and lists it. */
struct found *add_found(struct catalog *catalog, struct found *found);

/* Whether a command reports on it. */
bool is_shown(const struct found *found);
/* Its name with its scope, or else its number. */
const char *full_name_of(struct arena *arena, const struct found *found);
/* It lasts until the next is made. */
struct input *make_input(struct catalog *catalog, const struct found *found);

/* "-" is standard input. A file that cannot be read gets a complaint. */
struct file *open_file(struct catalog *catalog, const char *path, enum rank rank);
void add_file(struct catalog *catalog, struct file *file, enum demand demand);
/* Both at once. A directory stands for the files below it, which are under `demand`. */
void add_path(struct catalog *catalog, const char *path, enum rank rank, enum demand demand);
/* The paths of --base. */
void add_bases(struct catalog *catalog);

/* Adds the profiles in a file's documents. Gives a string that only names one, or NULL. */
const struct node *search_documents(struct catalog *catalog, struct file *file,
                                    const node_list *documents);

/* Completes `found` from what docker inspect or crictl inspect says. False for other objects. */
bool read_container(const struct catalog *catalog, const struct node *object, struct found *found);

/* Gives a SeccompProfile its bases' rules. If it cannot, it adds an error and leaves its own. */
void merge_bases(struct catalog *catalog, const struct found *found, struct document *document,
                 struct report *findings);

/* Merges rules as the operator does. Each of `bases` is the base of the one before. The steps
 * are added to `*work`, which has a limit. */
void merge_rules(struct document *document, const struct document *const *bases, size_t count,
                 size_t *work, struct report *findings);
