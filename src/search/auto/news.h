// How an evaluator learns during a beam. Workers only read what is shared, and note what it lacks. Between
// frames their notes are added as a set, so the result does not depend on threads or ranks.
#pragma once

#include "search/cluster.h"
#include "search/worker.h"

// The instances of such a wrapper begin with this.
typedef struct {
    WrapperInstance instance;
    Buffer news;
} NewsInstance;

// For EvaluatorWrapper.release.
void news_release(WrapperInstance *instance);
// Returns the news of all these workers and all ranks, for the caller to read and empty; NULL for an error.
// The workers' evaluator is the wrapper, or wraps it.
Buffer *news_gather(const EvaluatorWrapper *wrapper, const Worker *workers, uint32_t count, Cluster *cluster,
                    Error *error);
