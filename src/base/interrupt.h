// Ctrl-C, `kill`, a closed terminal and a closed pipe. They end the program, which first takes away its
// half-written files, its scratch folders and its children; or they only ask it to stop.
#pragma once

#include <stdbool.h>

// From now on, a signal that ends the program first runs each undo. One that is being ignored still is.
void interrupt_guard(void);

// It runs in a signal handler, on any thread, so it may neither allocate nor lock.
typedef void InterruptUndo(const void *what);

// `what` must last until it is dropped. Dropping one that was never added is harmless.
void interrupt_add_undo(InterruptUndo *undo, const void *what);
void interrupt_drop_undo(const void *what);

// For commands that have something to save: the first signal is only noted. A second one ends the program.
void interrupt_catch(void);
bool interrupt_seen(void);

// Sleeps for that long, or until a signal comes.
void interrupt_sleep(double seconds);
