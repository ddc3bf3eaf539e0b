// Turns a worker process into the user's program, with the agent preloaded. Every such process must have the
// same addresses and the same surroundings.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "machine/native/protocol.h"

enum { AGENT_FILE = 5 };

const char native_worker_role[] = SIDECAR_ROLE_PREFIX "native program";

__asm__(".section .rodata\n agent_start:\n .incbin \"" AGENT_PATH "\"\n agent_end:\n .text");
extern const uint8_t agent_start[], agent_end[];

static const char *const settings[] = {
    "LD_PRELOAD=/proc/self/fd/5", "LD_BIND_NOW=1", "SDL_VIDEODRIVER=dummy", "SDL_AUDIODRIVER=dummy",
    "SDL_RENDER_DRIVER=software", "SDL_FRAMEBUFFER_ACCELERATION=0",
    // One heap of 512 MiB that never moves and holds nothing random, and no page that the kernel writes to.
    ("GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.top_pad=0x20000000:glibc.malloc.trim_threshold="
     "0x7000000000000000:glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0:glibc.pthread.rseq=0")};

static const char *const inherited[] = {"HOME", "LD_LIBRARY_PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME"};

static void launch(const NativeOrder *order, Error *error) {
    const char *environment[COUNT_OF(settings) + COUNT_OF(inherited) + 1] = {0};
    size_t count = COUNT_OF(settings);
    memcpy(environment, settings, sizeof settings);
    for (size_t i = 0; i < COUNT_OF(inherited); i++) {
        if (getenv(inherited[i])) {
            environment[count++] = memory_format(error, "%s=%s", inherited[i], getenv(inherited[i]));
        }
    }
    const char *arguments[NATIVE_ARGUMENT_LIMIT + 2] = {order->path};
    for (uint32_t i = 0; i < order->argument_count; i++) {
        arguments[i + 1] = order->arguments[i];
    }
    if (personality(ADDR_NO_RANDOMIZE) < 0) {
        error_set(error,
                  "this system will not turn off address randomisation, which states need; in Docker, add "
                  "--security-opt seccomp=unconfined");
        return;
    }
    char folder[sizeof order->path];
    snprintf(folder, sizeof folder, "%.*s", (int)(path_name(order->path) - order->path), order->path);
    const ssize_t size = agent_end - agent_start;
    // Without new privileges, a set-group-id game takes a preloaded library too.
    if (dup2(memfd_create("agent", 0), AGENT_FILE) >= 0 &&
        write(AGENT_FILE, agent_start, (size_t)size) == size && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        chdir(folder) == 0) {
        execve(order->path, (char *const *)arguments, (char *const *)environment);
    }
    error_set(error, "it cannot be started: %s", strerror(errno));
}

static void refuse(void *mailbox) {
    ((NativeMailbox *)mailbox)->call.reply = REPLY_FAILED;
}

// Runs before main(), so that every program built on the library can be its own worker.
__attribute__((constructor)) static void become_program(void) {
    if (!sidecar_has_role(native_worker_role)) {
        return;
    }
    NativeMailbox *mailbox = shared_view(sidecar_memory(), 0, NATIVE_OUTPUT_OFFSET, &(Error){0});
    if (!mailbox) {
        _Exit(EXIT_FAILURE);
    }
    launch(&mailbox->order, &mailbox->call.error);
    sidecar_serve(refuse, mailbox);
}
