// Ctrl-C and `kill` as a request to stop, for commands that have something to save first.
#pragma once

#include <stdbool.h>

// From now on the first such signal is only noted. A second one ends the program.
void interrupt_catch(void);
bool interrupt_seen(void);

// Sleeps for that long, or until a signal comes.
void interrupt_sleep(double seconds);
