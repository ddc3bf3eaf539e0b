// A signal belongs to the whole process, so the state here has to be global.
#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

// No command has a quarter as many at once.
enum { UNDO_SLOTS = 32 };

static atomic_bool seen;
static atomic_bool ending;
static struct {
    _Atomic(InterruptUndo *) undo; // claims the slot
    _Atomic(const void *) what;    // arms it
} slots[UNDO_SLOTS];

// Newest first, so that a child is gone before its folder is.
static void end_program(int number) {
    ending = true;
    for (size_t i = UNDO_SLOTS; i-- > 0;) {
        const void *what = slots[i].what;
        if (what) {
            slots[i].undo(what); // NOLINT(bugprone-signal-handler): see InterruptUndo
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void note_signal(int number) {
    seen = true;
    signal(number, end_program);
}

// While the handler runs on another thread, this one must neither free what it uses nor make more.
static void wait_if_ending(void) {
    while (ending) {
        sleep(1);
    }
}

static void handle_unless_ignored(int number, void (*handler)(int)) {
    if (signal(number, handler) == SIG_IGN) {
        signal(number, SIG_IGN);
    }
}

static void handle_hang_ups(void (*handler)(int)) {
#ifdef _WIN32
    // Also sent when the window is closed, after which Windows does not let the program go on.
    (void)handler;
    handle_unless_ignored(SIGBREAK, end_program);
#else
    handle_unless_ignored(SIGHUP, handler);
    handle_unless_ignored(SIGPIPE, handler);
#endif
}

void interrupt_guard(void) {
    handle_unless_ignored(SIGINT, end_program);
    handle_unless_ignored(SIGTERM, end_program);
    handle_hang_ups(end_program);
}

void interrupt_add_undo(InterruptUndo *undo, const void *what) {
    for (size_t i = 0; what && i < UNDO_SLOTS; i++) {
        InterruptUndo *vacant = NULL;
        if (atomic_compare_exchange_strong(&slots[i].undo, &vacant, undo)) {
            slots[i].what = what;
            break;
        }
    }
    wait_if_ending();
}

void interrupt_drop_undo(const void *what) {
    for (size_t i = 0; what && i < UNDO_SLOTS; i++) {
        if (slots[i].what == what) {
            slots[i].what = NULL;
            wait_if_ending();
            slots[i].undo = NULL;
        }
    }
}

void interrupt_catch(void) {
    signal(SIGINT, note_signal);
    signal(SIGTERM, note_signal);
    handle_hang_ups(note_signal);
}

bool interrupt_seen(void) {
    return seen;
}

void interrupt_sleep(double seconds) {
    if (seconds > 0 && !seen) {
        const time_t whole = (time_t)seconds;
        nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
    }
}
