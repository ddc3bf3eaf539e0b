// A fixed team of threads that all run the same job, again and again.
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { THREADS_LIMIT = 1024 };

typedef struct Threads Threads;
typedef void ThreadJob(void *context, uint32_t worker);

// The calling thread is worker 0, so a team of one starts no thread.
Threads *threads_start(uint32_t count, Error *error);
// Returns when every worker has finished the job.
void threads_run(Threads *threads, ThreadJob *job, void *context);
void threads_stop(Threads *threads);
