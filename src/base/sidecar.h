// A second copy of this program that answers calls, so that foreign code can crash or hang without harm.
// The two share a block of memory, which carries the questions and the answers.
//
// A sidecar starts afresh, not by fork, so any thread may start one. It takes no Ctrl-C from the terminal,
// writes nothing to standard output, and ends when its parent does, however that ends.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

// Offsets into shared memory are multiples of this.
enum { SHARED_ALIGNMENT = 1 << 16 };

// A zeroed one is closed.
typedef struct {
    intptr_t handle;
} SharedMemory;

bool shared_open(SharedMemory *memory, Error *error);
// Grows the block with zeros if need be. Release the view with pages_free().
void *shared_view(SharedMemory memory, size_t offset, size_t size, Error *error);
void shared_close(SharedMemory *memory);

// A zeroed one is not running.
typedef struct {
    intptr_t process;
    intptr_t line;
    double patience; // on Linux, the time limit that is set on the line
    intptr_t reply;  // on Windows, where the line goes only one way
} Sidecar;

typedef enum { SIDECAR_ANSWERED, SIDECAR_DIED, SIDECAR_HUNG } SidecarOutcome;

// Every role begins with this. A process that has one cannot start sidecars.
#define SIDECAR_ROLE_PREFIX "frameshave: "

// The sidecar's standard error is ours if `talks`, and else goes nowhere.
bool sidecar_start(Sidecar *sidecar, const char *role, SharedMemory memory, bool talks, Error *error);
// Unless it answered, the sidecar is stopped and `error` says what became of it.
SidecarOutcome sidecar_call(Sidecar *sidecar, double seconds, Error *error);
void sidecar_stop(Sidecar *sidecar);

// The rest is for the sidecar's side.
bool sidecar_has_role(const char *role);
SharedMemory sidecar_memory(void);
_Noreturn void sidecar_serve(void (*answer)(void *context), void *context);

// A shared library, which stays loaded until the process ends.
void *library_load(const char *path, Error *error);
void *library_symbol(void *library, const char *name);
