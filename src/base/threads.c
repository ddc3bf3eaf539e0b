#include "base/threads.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/system.h"

// A thread takes longer to wake than many jobs take to run, so it first waits this long awake. It does not
// yield: on a busy computer that would put it at the back of the queue.
#define SECONDS_AWAKE 400e-6

struct Threads {
    pthread_mutex_t lock;
    pthread_cond_t begun;
    pthread_cond_t finished;
    ThreadJob *job; // NULL tells the threads to leave
    void *context;
    _Atomic uint64_t round;
    _Atomic uint64_t busy;
    uint32_t started;
    _Atomic uint32_t numbered;
    pthread_t threads[THREADS_LIMIT];
};

static void await(Threads *threads, pthread_cond_t *change, _Atomic uint64_t *counter, uint64_t value) {
    for (const double until = system_seconds() + SECONDS_AWAKE; system_seconds() < until;) {
        if (*counter == value) {
            return;
        }
    }
    pthread_mutex_lock(&threads->lock);
    while (*counter != value) {
        pthread_cond_wait(change, &threads->lock);
    }
    pthread_mutex_unlock(&threads->lock);
}

static void *serve(void *team) {
    Threads *threads = team;
    const uint32_t number = ++threads->numbered;
    for (uint64_t round = 1;; round++) {
        await(threads, &threads->begun, &threads->round, round);
        if (!threads->job) {
            return NULL;
        }
        threads->job(threads->context, number);
        if (--threads->busy == 0) {
            pthread_mutex_lock(&threads->lock);
            pthread_cond_signal(&threads->finished);
            pthread_mutex_unlock(&threads->lock);
        }
    }
}

static void announce(Threads *threads, ThreadJob *job, void *context) {
    pthread_mutex_lock(&threads->lock);
    threads->job = job;
    threads->context = context;
    threads->busy = threads->started;
    threads->round++;
    pthread_cond_broadcast(&threads->begun);
    pthread_mutex_unlock(&threads->lock);
}

Threads *threads_start(uint32_t count, Error *error) {
    assert(count >= 1 && count <= THREADS_LIMIT);
    Threads *threads = memory_new(1, sizeof *threads, error);
    if (!threads) {
        return NULL;
    }
    pthread_mutex_init(&threads->lock, NULL);
    pthread_cond_init(&threads->begun, NULL);
    pthread_cond_init(&threads->finished, NULL);
    for (; threads->started + 1 < count; threads->started++) {
        const int problem = pthread_create(&threads->threads[threads->started], NULL, serve, threads);
        if (problem != 0) {
            error_set(error, "cannot start %u threads: %s; ask for fewer", count, strerror(problem));
            threads_stop(threads);
            return NULL;
        }
    }
    return threads;
}

void threads_run(Threads *threads, ThreadJob *job, void *context) {
    announce(threads, job, context);
    job(context, 0);
    await(threads, &threads->finished, &threads->busy, 0);
}

void threads_stop(Threads *threads) {
    if (!threads) {
        return;
    }
    announce(threads, NULL, NULL);
    for (uint32_t i = 0; i < threads->started; i++) {
        pthread_join(threads->threads[i], NULL);
    }
    pthread_cond_destroy(&threads->begun);
    pthread_cond_destroy(&threads->finished);
    pthread_mutex_destroy(&threads->lock);
    free(threads);
}
