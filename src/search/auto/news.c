#include "search/auto/news.h"

void news_release(WrapperInstance *instance) {
    buffer_free(&((NewsInstance *)instance)->news);
}

static Buffer *news_of(const EvaluatorWrapper *wrapper, const Worker *worker) {
    WrapperInstance *instance = worker->instance;
    while (instance->wrapper != wrapper) {
        instance = instance->inner;
    }
    return &((NewsInstance *)instance)->news;
}

Buffer *news_gather(const EvaluatorWrapper *wrapper, const Worker *workers, uint32_t count, Cluster *cluster,
                    Error *error) {
    Buffer *all = news_of(wrapper, workers);
    for (const Worker *worker = workers + 1; worker < workers + count; worker++) {
        Buffer *news = news_of(wrapper, worker);
        buffer_append(all, news->data, news->size);
        all->failed |= news->failed;
        buffer_truncate(news, 0);
    }
    return buffer_ok(all, error) && cluster_gather(cluster, all, error) ? all : NULL;
}
