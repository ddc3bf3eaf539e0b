// The agent is a library that is preloaded into the user's program. It runs the program as a coroutine, one
// frame at a time, and answers the host in between. It never uses the heap, which is part of a state.
#pragma once

#include <signal.h>

#include "machine/native/protocol.h"

// Takes the place of the C library's function.
#define INTERPOSED __attribute__((visibility("default")))

enum { STACK_SIZE = 16 << 20 };

extern NativeMailbox *mailbox;
extern NativeWorld *world;

static inline uint8_t *memory_at(uint64_t address) {
    return (uint8_t *)address; // NOLINT(performance-no-int-to-ptr)
}

// Zeroed memory that is no part of a state, and is never freed.
void *agent_allocate(size_t size);
bool agent_owns(const uint8_t *page);

// guest.c: the program's side of the coroutine. All of these are false, with the reason in the mailbox, if
// the program has crashed, quit or got stuck.

// Runs the program until its first frame ends.
bool guest_boot(void (*entry)(void));
bool guest_play(Input input);
bool guest_perform(const NativeActions *actions);
bool guest_is_running(void);
// Gives up the frame, from anywhere on the program's side.
_Noreturn void guest_abandon(const char *format, ...) PRINTF_LIKE(1, 2);
// For stubs to call.
void guest_end_frame(void);
void guest_stop(void);

// hooks.c
bool hooks_open(Error *error);
// Puts in force what applies only once the program has started.
void hooks_arm(uint32_t skip_limit);
uint64_t hooks_bias(void);

// outside.c: time, chance and threads.
void outside_begin_frame(void);
void outside_sleep(uint64_t nanoseconds);
void outside_random(uint8_t *bytes, size_t size);
// From now on a new thread never runs.
void outside_close(void);

// system_calls.c
bool system_calls_filter(Error *error);
// Reads the file that the program last opened for writing.
bool system_calls_last_file(uint8_t *bytes, uint32_t room, uint32_t *size);
// Not filtered, and leaves errno alone.
long system_call(long number, long a, long b, long c, long d, long e, long f);
// Installs a handler that may leave by guest_abandon().
void system_calls_catch(int number, void (*handler)(int, siginfo_t *, void *));

// sdl.c
bool sdl_open(Error *error);
void sdl_press(uint32_t button, bool held);
void sdl_take_picture(uint32_t *pixels);

// lanes.c
bool lanes_survey(Error *error);
bool lanes_first_state(Error *error);
WorkerReply lanes_step(Error *error);
