#include "machine/native/agent/agent.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "machine/native/agent/pages.h"

#define ARENA_SIZE (UINT64_C(2) << 30)

typedef int MainFunction(int, char **, char **);
typedef int StartFunction(MainFunction *, int, char **, void *, void *, void *, void *);

NativeMailbox *mailbox;

static uint64_t allocated;

static struct {
    MainFunction *main;
    int count;
    char **arguments;
    void *init;
    void *fini;
    void *stack_end;
} program;

void *agent_allocate(size_t size) {
    uint8_t *block = memory_at(NATIVE_STACK_TOP + allocated);
    allocated += (size + NATIVE_PAGE - 1) / NATIVE_PAGE * NATIVE_PAGE;
    return block;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's and the C library's names
extern const uint8_t __ehdr_start[] __attribute__((visibility("hidden")));
extern const uint8_t _end[] __attribute__((visibility("hidden")));

bool agent_owns(const uint8_t *page) {
    const uint64_t address = (uint64_t)page;
    return (address >= (uint64_t)__ehdr_start && address < (uint64_t)_end) ||
           (address >= NATIVE_STACK_TOP - STACK_SIZE && address < NATIVE_STACK_TOP + ARENA_SIZE);
}

INTERPOSED void exit(int status) {
    if (guest_is_running()) {
        guest_abandon("it quit, with status %d", status);
    }
    _exit(status);
}

static int run_main(int count, char **arguments, char **environment) {
    exit(program.main(count, arguments, environment));
}

static void run_program(void) {
    StartFunction *start = (StartFunction *)dlsym(RTLD_NEXT, "__libc_start_main");
    start(run_main, program.count, program.arguments, program.init, program.fini, NULL, program.stack_end);
}

static void on_fault(int number, siginfo_t *about, void *context) {
    (void)context;
    if (number == SIGSEGV && pages_open(about->si_addr)) {
        return;
    }
    if (guest_is_running()) {
        guest_abandon("it crashed (%s)", number == SIGFPE   ? "a division by zero"
                                         : number == SIGILL ? "an illegal instruction"
                                                            : "a bad address");
    }
    _exit(EXIT_FAILURE);
}

static bool load(Error *error) {
    enum { HANDLER_STACK_SIZE = 256 << 10 };
    sigaltstack(&(stack_t){.ss_sp = agent_allocate(HANDLER_STACK_SIZE), .ss_size = HANDLER_STACK_SIZE}, NULL);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        system_calls_catch(faults[i], on_fault);
    }
    outside_close();
    if (!hooks_open(error) || !sdl_open(error) || !system_calls_filter(error)) {
        return false;
    }
    if (!guest_boot(run_program)) {
        return FAIL_IN(error, "before its first frame");
    }
    return guest_perform(&mailbox->order.start) && pages_find(error);
}

static bool save(Error *error) {
    return guest_perform(&mailbox->order.save) &&
           (system_calls_last_file((uint8_t *)mailbox + NATIVE_OUTPUT_OFFSET, NATIVE_OUTPUT_SIZE,
                                   &mailbox->output_size) ||
            FAIL(error, "the profile's `save` wrote no file, or one of more than %d MiB",
                 NATIVE_OUTPUT_SIZE >> 20));
}

static WorkerReply serve(Error *error) {
    switch (mailbox->call.request) {
    case REQUEST_LOAD:
        return load(error) ? REPLY_DONE : REPLY_FAILED;
    case REQUEST_STEP:
        return lanes_step(error);
    case REQUEST_SURVEY:
        return lanes_survey(error) ? REPLY_DONE : REPLY_FAILED;
    case REQUEST_FIRST_STATE:
        return lanes_first_state(error) ? REPLY_DONE : REPLY_FAILED;
    case REQUEST_SAVE:
        return save(error) ? REPLY_DONE : REPLY_FAILED;
    default:
        if (!pages_can_read(memory_at(mailbox->line.address))) {
            return REPLY_LOST;
        }
        memcpy(mailbox->line.bytes, memory_at(mailbox->line.address), NATIVE_LINE);
        return REPLY_DONE;
    }
}

static void answer(void *context) {
    (void)context;
    mailbox->call.reply = serve(&mailbox->call.error);
}

// The program's entry point calls this, before any of its own code.
INTERPOSED StartFunction __libc_start_main;
int __libc_start_main(MainFunction *main, int count, char **arguments, void *init, void *fini,
                      void *loader_fini, void *stack_end) {
    (void)loader_fini;
    // The stack canary and the key that hides saved pointers are random, but they end up in states.
    __asm__ volatile("movq $0x5A3C7E00, %%fs:0x28; movq $0x1D2B4F68, %%fs:0x30" ::: "memory");
    program.main = main;
    program.count = count;
    program.arguments = arguments;
    program.init = init;
    program.fini = fini;
    program.stack_end = stack_end;
    uint8_t *wanted = memory_at(NATIVE_STACK_TOP - STACK_SIZE);
    mailbox = shared_view(sidecar_memory(), 0, NATIVE_BATCH_OFFSET, &(Error){0});
    if (!mailbox ||
        mmap(wanted, STACK_SIZE + ARENA_SIZE, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != wanted) {
        _exit(EXIT_FAILURE);
    }
    sidecar_serve(answer, NULL);
}
// NOLINTEND(bugprone-reserved-identifier)
