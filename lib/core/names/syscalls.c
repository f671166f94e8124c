#include "names/syscalls.h"

#define SOCKET(name, call)                                                                         \
    {                                                                                              \
        NAME_##name, NAME_socketcall, call                                                         \
    }
#define IPC(name, call)                                                                            \
    {                                                                                              \
        NAME_##name, NAME_ipc, call                                                                \
    }

/* The numbers of <linux/net.h> and <linux/ipc.h>. */
const struct multiplexed scb_multiplexed[MULTIPLEXED_COUNT] = {
    SOCKET(socket, 1),    SOCKET(bind, 2),        SOCKET(connect, 3),     SOCKET(listen, 4),
    SOCKET(accept, 5),    SOCKET(getsockname, 6), SOCKET(getpeername, 7), SOCKET(socketpair, 8),
    SOCKET(send, 9),      SOCKET(recv, 10),       SOCKET(sendto, 11),     SOCKET(recvfrom, 12),
    SOCKET(shutdown, 13), SOCKET(setsockopt, 14), SOCKET(getsockopt, 15), SOCKET(sendmsg, 16),
    SOCKET(recvmsg, 17),  SOCKET(accept4, 18),    SOCKET(recvmmsg, 19),   SOCKET(sendmmsg, 20),
    IPC(semop, 1),        IPC(semget, 2),         IPC(semctl, 3),         IPC(semtimedop, 4),
    IPC(msgsnd, 11),      IPC(msgrcv, 12),        IPC(msgget, 13),        IPC(msgctl, 14),
    IPC(shmat, 21),       IPC(shmdt, 22),         IPC(shmget, 23),        IPC(shmctl, 24),
};

const struct multiplexed *scb_multiplexed_find(int name)
{
    for (size_t i = 0; i < MULTIPLEXED_COUNT; i++)
        if (scb_multiplexed[i].name == name)
            return &scb_multiplexed[i];
    return NULL;
}

uint32_t scb_slot_from(struct syscall_table table, uint32_t number)
{
    /* The newer syscalls run on without gaps up to the last. */
    const uint32_t guess = table.count - 1 - (table.rows[table.count - 1].number - number);
    if (guess < table.count && table.rows[guess].number == number)
        return guess;
    uint32_t low = 0;
    uint32_t high = table.count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (table.rows[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The names are sorted. Searching them touches fewer pages than asking every ABI's hash. */
int scb_name_find(const char *name)
{
    for (size_t low = 0, high = TABLE_NAME_COUNT; low < high;) {
        const size_t middle = (low + high) / 2;
        const int order = strcmp(name, scb_table_name(middle));
        if (order == 0)
            return (int)middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return -1;
}

const char *scb_syscall_name(const struct abi *abi, uint32_t number)
{
    const int name = abi ? name_of_number(table_of(abi), number) : -1;
    return name < 0 ? NULL : scb_table_name((size_t)name);
}

struct text scb_culprit_text(struct culprit culprit)
{
    struct text text = {0};
    const char *name = scb_syscall_name(culprit.abi, culprit.number);
    if (name)
        scb_append(&text, "%s", name);
    else
        scb_append(&text, "syscall %u", culprit.number);
    if (culprit.abi)
        scb_append(&text, " on %s", culprit.abi->public.name);
    return text;
}

const char *scb_syscall_nearest(const char *name)
{
    struct nearest nearest = {.word = name};
    for (size_t i = 0; i < TABLE_NAME_COUNT; i++)
        scb_offer(&nearest, scb_table_name(i));
    return nearest.best;
}
