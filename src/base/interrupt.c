#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

// A signal belongs to the whole process, so this has to be global.
static atomic_bool seen;

static void note_signal(int number) {
    seen = true;
    signal(number, SIG_DFL);
}

void interrupt_catch(void) {
    signal(SIGINT, note_signal);
    signal(SIGTERM, note_signal);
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
