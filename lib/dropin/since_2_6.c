/*
 * The functions that libseccomp 2.6 added. Beside an older seccomp.h, libseccomp-golang defines
 * stubs with these names. Nothing else uses this file, so a static link then leaves it out.
 */
#include "dropin/filter.h"

int seccomp_transaction_start(struct filter *filter)
{
    return scb_transaction_start(filter);
}

int seccomp_transaction_commit(struct filter *filter)
{
    return scb_transaction_commit(filter);
}

void seccomp_transaction_reject(struct filter *filter)
{
    scb_transaction_reject(filter);
}

int seccomp_precompute(struct filter *filter)
{
    return scb_filter_precompute(filter);
}

int seccomp_export_bpf_mem(struct filter *filter, void *buffer, size_t *size)
{
    return scb_filter_export(filter, buffer, size);
}
