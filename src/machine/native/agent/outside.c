// Time, chance and threads, as the program and its libraries see them. Time passes only when the program
// sleeps, asks for it, or ends a frame.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "machine/native/agent/agent.h"

#define SECOND UINT64_C(1000000000)
#define FIRST_SECOND UINT64_C(946684800) // 1 January 2000

enum { STUCK_SECONDS = 120 };

static bool closed;
static bool has_threads;

void outside_begin_frame(void) {
    const uint64_t period = (uint64_t)(SECOND / mailbox->order.frames_per_second);
    world->frame_began = world->clock = MAX(world->clock, world->frame_began + period);
    world->clock_reads = 0;
}

void outside_sleep(uint64_t nanoseconds) {
    world->clock += nanoseconds;
    if (guest_is_running() && world->clock - world->frame_began > STUCK_SECONDS * SECOND) {
        guest_abandon(
            "it waited for %d s of its own time without calling the function that ends a frame. It may "
            "be waiting for a key%s",
            STUCK_SECONDS, has_threads ? ", or for sound or another thread, which never run" : "");
    }
}

// A loop that watches the clock must come to an end, and soon.
static uint64_t read_clock(void) {
    enum { USUAL_READS = 256, SHORT_STEP = 1000, LONG_STEP = 100000 };
    outside_sleep(world->clock_reads++ < USUAL_READS ? SHORT_STEP : LONG_STEP);
    return world->clock;
}

void outside_random(uint8_t *bytes, size_t size) {
    Random random = {world->random};
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)random_next(&random);
    }
    world->random = random_next(&random);
}

void outside_close(void) {
    closed = true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
INTERPOSED int clock_gettime(clockid_t which, struct timespec *now) {
    (void)which;
    const uint64_t time = read_clock();
    *now = (struct timespec){(time_t)(FIRST_SECOND + time / SECOND), (long)(time % SECOND)};
    return 0;
}

INTERPOSED int gettimeofday(struct timeval *now, void *zone) {
    (void)zone;
    const uint64_t time = read_clock();
    *now = (struct timeval){(time_t)(FIRST_SECOND + time / SECOND), (long)(time % SECOND / 1000)};
    return 0;
}

INTERPOSED time_t time(time_t *copy) {
    const time_t now = (time_t)(FIRST_SECOND + read_clock() / SECOND);
    if (copy) {
        *copy = now;
    }
    return now;
}

INTERPOSED clock_t clock(void) {
    return (clock_t)(read_clock() / (SECOND / CLOCKS_PER_SEC));
}

INTERPOSED int clock_nanosleep(clockid_t which, int flags, const struct timespec *span,
                               struct timespec *left) {
    (void)which, (void)left;
    const uint64_t length = (uint64_t)span->tv_sec * SECOND + (uint64_t)span->tv_nsec;
    const uint64_t now = flags & TIMER_ABSTIME ? FIRST_SECOND * SECOND + world->clock : 0;
    outside_sleep(length - MIN(length, now));
    return 0;
}

INTERPOSED int nanosleep(const struct timespec *span, struct timespec *left) {
    return clock_nanosleep(CLOCK_MONOTONIC, 0, span, left);
}

INTERPOSED int usleep(useconds_t microseconds) {
    outside_sleep(microseconds * (SECOND / 1000000));
    return 0;
}

INTERPOSED unsigned sleep(unsigned seconds) {
    outside_sleep(seconds * SECOND);
    return 0;
}

// SDL starts threads for sound and timers whether or not they are used. The only one that runs is the agent's
// own, which watches the host, on a stack that is no part of a state.
INTERPOSED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                              void *context) {
    (void)attributes;
    enum { WATCHER_STACK_SIZE = 1 << 20 };
    if (closed || !mailbox) {
        has_threads = true;
        *thread = pthread_self();
        return 0;
    }
    pthread_attr_t own;
    pthread_attr_init(&own);
    pthread_attr_setstack(&own, agent_allocate(WATCHER_STACK_SIZE), WATCHER_STACK_SIZE);
    return ((typeof(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create"))(thread, &own, run, context);
}

INTERPOSED int pthread_join(pthread_t thread, void **result) {
    (void)thread;
    if (result) {
        *result = NULL;
    }
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
