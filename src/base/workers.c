#include "base/workers.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/system.h"

// A thread takes longer to wake than many jobs take to run, so it first waits this long awake. It does not
// yield: on a busy computer that would put it at the back of the queue.
#define SECONDS_AWAKE 100e-6

struct Workers {
    pthread_mutex_t lock;
    pthread_cond_t begun;
    pthread_cond_t finished;
    WorkerJob *job; // NULL tells the threads to leave
    void *context;
    _Atomic uint64_t round;
    _Atomic uint64_t busy;
    uint32_t started;
    _Atomic uint32_t numbered;
    pthread_t threads[WORKERS_LIMIT];
};

static void await(Workers *workers, pthread_cond_t *change, _Atomic uint64_t *counter, uint64_t value) {
    for (const double until = system_seconds() + SECONDS_AWAKE; system_seconds() < until;) {
        if (*counter == value) {
            return;
        }
    }
    pthread_mutex_lock(&workers->lock);
    while (*counter != value) {
        pthread_cond_wait(change, &workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
}

static void *serve(void *team) {
    Workers *workers = team;
    const uint32_t number = ++workers->numbered;
    for (uint64_t round = 1;; round++) {
        await(workers, &workers->begun, &workers->round, round);
        if (!workers->job) {
            return NULL;
        }
        workers->job(workers->context, number);
        if (--workers->busy == 0) {
            pthread_mutex_lock(&workers->lock);
            pthread_cond_signal(&workers->finished);
            pthread_mutex_unlock(&workers->lock);
        }
    }
}

static void announce(Workers *workers, WorkerJob *job, void *context) {
    pthread_mutex_lock(&workers->lock);
    workers->job = job;
    workers->context = context;
    workers->busy = workers->started;
    workers->round++;
    pthread_cond_broadcast(&workers->begun);
    pthread_mutex_unlock(&workers->lock);
}

Workers *workers_start(uint32_t count, Error *error) {
    assert(count >= 1 && count <= WORKERS_LIMIT);
    Workers *workers = memory_new(1, sizeof *workers, error);
    if (!workers) {
        return NULL;
    }
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->begun, NULL);
    pthread_cond_init(&workers->finished, NULL);
    for (; workers->started + 1 < count; workers->started++) {
        const int problem = pthread_create(&workers->threads[workers->started], NULL, serve, workers);
        if (problem != 0) {
            error_set(error, "cannot start %u threads: %s; ask for fewer", count, strerror(problem));
            workers_stop(workers);
            return NULL;
        }
    }
    return workers;
}

void workers_run(Workers *workers, WorkerJob *job, void *context) {
    announce(workers, job, context);
    job(context, 0);
    await(workers, &workers->finished, &workers->busy, 0);
}

void workers_stop(Workers *workers) {
    if (!workers) {
        return;
    }
    announce(workers, NULL, NULL);
    for (uint32_t i = 0; i < workers->started; i++) {
        pthread_join(workers->threads[i], NULL);
    }
    pthread_cond_destroy(&workers->begun);
    pthread_cond_destroy(&workers->finished);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}
