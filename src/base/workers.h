// A fixed team of threads that all run the same job, again and again.
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { WORKERS_LIMIT = 1024 };

typedef struct Workers Workers;
typedef void WorkerJob(void *context, uint32_t worker);

// The calling thread is worker 0, so a team of one starts no thread.
Workers *workers_start(uint32_t count, Error *error);
// Returns when every worker has finished the job.
void workers_run(Workers *workers, WorkerJob *job, void *context);
void workers_stop(Workers *workers);
