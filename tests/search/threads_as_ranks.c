#include "search/threads_as_ranks.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/threads.h"
#include "search/cluster.h"
#include "support/support.h"

enum { MOST_RANKS = 8 };

typedef struct World World;

typedef struct {
    Cluster cluster;
    World *world;
    const uint64_t *values;
    const Buffer *outboxes;
    Buffer *inboxes;
    SearchResult result;
    Error error;
    bool ran;
} Rank;

struct World {
    const SearchProblem *problem;
    SearchOptions options;
    pthread_barrier_t barrier;
    Rank ranks[MOST_RANKS];
};

static void reduce(Cluster *cluster, uint64_t *values, size_t count, Reduction reduction) {
    Rank *self = (Rank *)cluster;
    uint64_t combined[1024] = {0};
    self->values = values;
    pthread_barrier_wait(&self->world->barrier);
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        for (size_t i = 0; i < count; i++) {
            const uint64_t value = self->world->ranks[rank].values[i];
            combined[i] = reduction == REDUCE_SUM   ? combined[i] + value
                          : reduction == REDUCE_MAX ? MAX(combined[i], value)
                                                    : combined[i] | value;
        }
    }
    pthread_barrier_wait(&self->world->barrier);
    memcpy(values, combined, count * sizeof *values);
}

static bool post(Cluster *cluster, const Buffer *outboxes, Buffer *inboxes, Error *error) {
    (void)error;
    ((Rank *)cluster)->outboxes = outboxes;
    ((Rank *)cluster)->inboxes = inboxes;
    return true;
}

static void poll_ranks(Cluster *cluster) {
    (void)cluster;
}

static void finish(Cluster *cluster) {
    Rank *self = (Rank *)cluster;
    pthread_barrier_wait(&self->world->barrier);
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        const Buffer *sent = &self->world->ranks[rank].outboxes[cluster->rank];
        buffer_append(&self->inboxes[rank], sent->data, sent->size);
    }
    pthread_barrier_wait(&self->world->barrier);
}

static void run_rank(void *context, uint32_t number) {
    World *world = context;
    Rank *rank = &world->ranks[number];
    SearchOptions options = world->options;
    options.cluster = &rank->cluster;
    options.watch = number == 0 ? options.watch : NULL;
    rank->ran = search_run(world->problem, &options, &rank->result, &rank->error);
}

bool search_on_ranks(const SearchProblem *problem, SearchOptions options, uint32_t ranks,
                     SearchResult *result, Error *error) {
    static const ClusterOps ops = {reduce, post, poll_ranks, finish};
    if (ranks == 1) {
        return search_run(problem, &options, result, error);
    }
    World world = {.problem = problem, .options = options};
    for (uint32_t number = 0; number < ranks; number++) {
        world.ranks[number] = (Rank){.cluster = {&ops, number, ranks, 0}, .world = &world};
    }
    Threads *workers = threads_start(ranks, error);
    assert_ok(workers, *error);
    pthread_barrier_init(&world.barrier, NULL, ranks);
    threads_run(workers, run_rank, &world);
    pthread_barrier_destroy(&world.barrier);
    threads_stop(workers);
    for (uint32_t number = 1; number < ranks; number++) {
        assert_int_equal(world.ranks[number].ran, world.ranks->ran);
        assert_same_route(&world.ranks[number].result.route, &world.ranks->result.route);
        search_result_free(&world.ranks[number].result);
    }
    *result = world.ranks->result;
    *error = world.ranks->error;
    return world.ranks->ran;
}

void assert_same_route(const Route *a, const Route *b) {
    assert_int_equal(a->frames, b->frames);
    assert_int_equal(a->coast, b->coast);
    assert_int_equal(a->score, b->score);
    assert_int_equal(a->carried, b->carried);
    assert_memory_equal(a->inputs, b->inputs, a->frames * sizeof(Input));
}
