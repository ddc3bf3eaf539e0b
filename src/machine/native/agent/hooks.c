// Points the program's functions at the stubs that the host has made for them.
#include <link.h>
#include <sys/mman.h>

#include "machine/native/agent/agent.h"

static uint64_t bias;

uint64_t hooks_bias(void) {
    return bias;
}

// The first is the program itself.
static int note_bias(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size, (void)context;
    bias = object->dlpi_addr;
    return 1;
}

static uint8_t *stub_of(uint32_t hook) {
    return memory_at(bias + (uint64_t)native_stub_address(&mailbox->order, hook));
}

static void patch(uint8_t *place, const void *bytes, size_t size, int protection) {
    uint8_t *page = place - (uint64_t)place % NATIVE_PAGE;
    const size_t length = (size_t)(place - page) + size;
    mprotect(page, length, PROT_READ | PROT_WRITE);
    memcpy(place, bytes, size);
    mprotect(page, length, protection);
}

static void refuse_thread(void) {
    guest_abandon(
        "it starts a thread or a timer, and a state can hold only one thread. If that has no part in "
        "play, as for music, name the function that starts it in the profile's `replace`, as in "
        "replace = { SDL_CreateThread = 1 }");
}

static void enforce(uint32_t index) {
    const NativeHook *hook = &mailbox->order.hooks[index];
    uint8_t *stub = stub_of(index);
    patch(stub, hook->code, sizeof hook->code, PROT_READ | PROT_EXEC);
    if (!hook->imported) {
        uint8_t *function = memory_at(bias + hook->address);
        uint8_t jump[5] = {0xE9};
        memcpy(jump + 1, &(int32_t){(int32_t)(stub - function - (int64_t)sizeof jump)}, sizeof(int32_t));
        patch(function, jump, sizeof jump, PROT_READ | PROT_EXEC);
    }
}

// A pointer to an imported function may be part of a state. So it leads to the stub from the start, and the
// stub leads on to the function until its hook is in force.
static void prepare(uint32_t index) {
    const NativeHook *hook = &mailbox->order.hooks[index];
    void (*const handler)(void) = hook->kind == HOOK_FRAME  ? guest_end_frame
                                  : hook->kind == HOOK_STOP ? guest_stop
                                                            : refuse_thread;
    uint8_t code[STUB_SIZE] = {0xFF, 0x25, STUB_ORIGINAL - 6}; // jmp [original]
    uint8_t *stub = stub_of(index);
    memcpy(code + STUB_HANDLER, &handler, sizeof handler);
    if (hook->imported) {
        memcpy(code + STUB_ORIGINAL, memory_at(bias + hook->address), sizeof(void *));
        patch(memory_at(bias + hook->address), &stub, sizeof stub, PROT_READ | PROT_WRITE);
    }
    patch(stub, code, sizeof code, PROT_READ | PROT_EXEC);
}

bool hooks_open(Error *error) {
    dl_iterate_phdr(note_bias, NULL);
    if (mmap(stub_of(0), STUBS_SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) !=
        stub_of(0)) {
        return FAIL(error, "there is no room below it for hooks");
    }
    for (uint32_t i = 0; i < mailbox->order.hook_count; i++) {
        prepare(i);
        if (mailbox->order.hooks[i].kind < HOOK_STOP) {
            enforce(i);
        }
    }
    return true;
}

void hooks_arm(uint32_t skip_limit) {
    for (uint32_t i = 0; i < mailbox->order.hook_count; i++) {
        const HookKind kind = mailbox->order.hooks[i].kind;
        if (kind == HOOK_STOP || (kind == HOOK_SKIP && i < skip_limit)) {
            enforce(i);
        }
    }
}
