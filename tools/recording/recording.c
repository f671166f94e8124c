#include "recording/recording.h"

/* socketcall and ipc stand for a call whose arguments are in memory. */
static void note_multiplexed(struct recording *recording, int multiplexer, uint16_t call)
{
    for (size_t i = 0; i < MULTIPLEXED_COUNT; i++) {
        const struct multiplexed *each = &scb_multiplexed[i];
        if (each->multiplexer == multiplexer && each->call == call) {
            recording->seen[each->name] = true;
            recording->hides_family |= each->name == NAME_socket;
        }
    }
}

void note_call(struct recording *recording, const struct scbpf_call *call, unsigned known_args)
{
    const struct abi *abi = scb_abi_of_call(call->audit_arch, call->number);
    const char *text = scb_syscall_name(abi, call->number);
    recording->calls++;
    if (!text) {
        recording->nameless++;
        return;
    }
    const int name = scb_name_index(abi, text);
    recording->abis |= 1U << abi->id;
    recording->seen[name] = true;

    const unsigned index = name == NAME_clone ? clone_flags_index(abi) : 0;
    const bool is_known = known_args >> index & 1;
    const uint32_t value = is_known ? (uint32_t)call->args[index] : 0;
    if (name == NAME_socket) {
        recording->hides_family |= !is_known;
        recording->families |= is_known && value < 64 ? UINT64_C(1) << value : 0;
    } else if (name == NAME_clone || name == NAME_clone3) {
        /* Only a log shows clone3, and its program will fall back to clone. */
        recording->seen[NAME_clone] = true;
        recording->hides_clone_flags |= !is_known;
        recording->clone_namespaces |= value & CLONE_NAMESPACES;
    } else if (name == NAME_unshare) {
        recording->hides_unshare_flags |= !is_known;
        recording->unshare_namespaces |= value & ALL_NAMESPACES;
    } else if (is_multiplexer((uint32_t)name)) {
        note_multiplexed(recording, name, (uint16_t)value);
    }
}
