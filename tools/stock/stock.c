#include "stock/stock.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/validate.h"
#include "cli/memory.h"
#include "names/verdict.h"
#include "stock/stub.h"

/* docs/software.md states these. Only a library that blocks meets the second. */
enum { CPU_SECONDS = 5, WALL_SECONDS = 60, MEMORY_MIB = 512, STACK_MIB = 8 };

/* The cap counts from here, because sanitizers start with terabytes of address space. */
static rlim_t address_space_in_use(void)
{
    char pages[32] = "";
    SCOPED_FD fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, pages, sizeof pages - 1) < 0)
        return 0;
    return (rlim_t)strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
}

static void cap_this_process(void)
{
    const rlim_t memory = address_space_in_use() + ((rlim_t)MEMORY_MIB << 20);
    setrlimit(RLIMIT_AS, &(struct rlimit){memory, memory}); /* fails if it is lower already */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    static const int fatal[] = {SIGPROF, SIGALRM, SIGSEGV, SIGBUS};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        signal(fatal[i], SIG_DFL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = CPU_SECONDS}, NULL);
    alarm(WALL_SECONDS);
}

static _Noreturn void cannot_run(void)
{
    give_up(text_of("cannot run libseccomp in a child process: %s", strerror(errno)));
}

static void *work(void *data)
{
    const struct stock_job *job = data;
    make_calls(&job->stock, job->profile, job->pipe, job->progress);
    return NULL;
}

/* glibc gives a new thread a heap of its own. In this process's, libseccomp would fill the gaps
 * between hundreds of profiles, and have each of their pages copied. */
static _Noreturn void work_on_fresh_heap(struct stock_job *job)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)STACK_MIB << 20);
    if (pthread_create(&thread, &attributes, work, job) == 0)
        pthread_join(thread, NULL);
    else
        work(job);
    _exit(0);
}

struct stock_job start_stock_job(const struct stock *stock, const struct profile *profile)
{
    struct stock_job job = {.stock = *stock, .profile = profile};
    int ends[2];
    job.progress =
        mmap(NULL, sizeof *job.progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, the child's status is lost */
    if (job.progress == MAP_FAILED || pipe2(ends, O_CLOEXEC) < 0 || (job.child = fork()) < 0)
        cannot_run();
    if (job.child == 0) {
        close(ends[0]);
        cap_this_process();
        job.pipe = ends[1];
        work_on_fresh_heap(&job);
    }
    close(ends[1]);
    job.pipe = ends[0];
    return job;
}

/* Keeps what fits, and returns how much there was. */
static size_t drain(int fd, char *buffer, size_t room)
{
    char surplus[4096];
    for (size_t size = 0;;) {
        const ssize_t got =
            size < room ? read(fd, buffer + size, room - size) : read(fd, surplus, sizeof surplus);
        if (got == 0)
            return size;
        if (got > 0)
            size += (size_t)got;
        else if (errno != EINTR)
            cannot_run();
    }
}

static struct text subject_of(const struct stock_job *job)
{
    const struct progress *progress = job->progress;
    const struct profile *profile = job->profile;
    struct text text = {0};
    if (progress->step == STEP_DEFAULT)
        scb_append(&text, "the default action %s",
                   scb_verdict_text(profile->target, profile->default_verdict).chars);
    else if (progress->step == STEP_ABI)
        scb_append(&text, "the architecture %s", scb_abis[progress->abi].public.name);
    else if (progress->step == STEP_RULE)
        scb_append(&text, "this rule for %s",
                   profile->entries[progress->entry].names[progress->name].text);
    else
        scb_append(&text, "making the program");
    return text;
}

static struct text failure_of(const struct stock_job *job, int status)
{
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const int error = -job->progress->error;
    const struct text subject = subject_of(job);
    struct text text = {0};
    if (signal == SIGPROF || signal == SIGALRM)
        scb_append(&text, "hangs at %s, and was stopped after %d seconds", subject.chars,
                   signal == SIGPROF ? CPU_SECONDS : WALL_SECONDS);
    else if (!error)
        scb_append(&text, "crashes at %s (%s)", subject.chars,
                   signal ? strsignal(signal) : "it exits");
    else if (error == ENOMEM)
        scb_append(&text, "needs more than %d MiB for %s", MEMORY_MIB, subject.chars);
    else if (error == EEXIST)
        scb_append(&text, "takes %s for a conflict with an earlier one", subject.chars);
    else
        scb_append(&text, "fails at %s (%s)", subject.chars, strerror(error));
    return text;
}

static int refuse(const struct stock_job *job, const struct path *path, const char *what,
                  const char *remedy, struct report *report)
{
    const int result =
        FAIL(report, CODE_SOFTWARE_REFUSES, path, "no container starts, because libseccomp %s %s",
             libseccomp_release(job->stock.library).chars, what);
    return must(scb_advise(report, result, remedy));
}

static int report_failed_call(const struct stock_job *job, int status, struct report *report)
{
    const struct progress *progress = job->progress;
    const struct profile *profile = job->profile;
    static const char other_action[] = "use another action or errno";
    const struct text what = failure_of(job, status);
    if (progress->step == STEP_DEFAULT)
        return refuse(job, MEMBER(profile->root, "defaultAction"), what.chars, other_action,
                      report);
    if (progress->step == STEP_ABI)
        return refuse(job, profile->root, what.chars,
                      progress->error == -EDOM
                          ? "leave that architecture out, or if it is the node's, give it as --arch"
                          : "leave that architecture out, or give the runtime a newer libseccomp",
                      report);
    if (progress->step != STEP_RULE)
        return refuse(job, profile->root, what.chars, USE_DROP_IN, report);
    const char *remedy = "take the syscall out of this rule, or " USE_DROP_IN;
    if (progress->error == -EEXIST)
        remedy = "take the syscall out of this rule";
    if (progress->error == -EINVAL)
        remedy = other_action;
    return refuse(job, NAME_PATH(profile, progress->entry, progress->name), what.chars, remedy,
                  report);
}

static bool has_verdict(const struct profile *profile, uint32_t verdict)
{
    for (uint32_t i = 0; i < profile->entry_count; i++)
        if (profile->entries[i].verdict == verdict)
            return true;
    return profile->default_verdict == verdict;
}

/* For a target of the other byte order, libseccomp swaps a verdict a second time when it copies a
 * return to shorten a jump. On the target's own node it swaps nothing. */
static void undo_second_swaps(const struct profile *profile, struct sock_filter *code,
                              size_t length)
{
    for (size_t pc = 0; pc < length; pc++) {
        const struct sock_filter step = in_order_of(profile->target, code[pc]);
        if (step.code == RET && !has_verdict(profile, step.k) && has_verdict(profile, code[pc].k))
            code[pc].k = step.k;
    }
}

int finish_stock_job(struct stock_job *job, struct stock_filter *filter, struct report *report)
{
    struct sock_filter code[BPF_MAXINSNS];
    const size_t stub = make_stub(&job->stock, job->profile, code);
    const size_t size = drain(job->pipe, (char *)(code + stub), sizeof code - stub * sizeof *code);
    close(job->pipe);
    int status;
    while (waitpid(job->child, &status, 0) < 0)
        if (errno != EINTR)
            cannot_run();

    const struct program program = {code, stub + size / sizeof *code, job->profile->target};
    struct text problem = {0};
    scb_append(&problem, "makes a program that the kernel refuses: ");
    int result = 0;
    if (job->progress->step != STEP_DONE)
        result = report_failed_call(job, status, report);
    else if (!scb_valid(&program, &problem))
        result = refuse(job, job->profile->root, problem.chars,
                        "list fewer architectures or conditions, or " USE_DROP_IN, report);
    munmap(job->progress, sizeof *job->progress);
    TRY(result);
    if (abi_is_swapped(job->profile->target))
        undo_second_swaps(job->profile, code + stub, program.length - stub);
    const size_t bytes = program.length * sizeof *code;
    *filter = (struct stock_filter){{need(scb_copy(report->arena, code, bytes)), bytes}, stub};
    return 0;
}

int load_stock_filter(const struct stock *stock, const struct profile *profile,
                      struct stock_filter *filter, struct report *report)
{
    struct stock_job job = start_stock_job(stock, profile);
    return finish_stock_job(&job, filter, report);
}
