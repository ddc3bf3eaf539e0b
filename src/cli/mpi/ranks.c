// A Cluster on MPI. An exchange is one message between each pair of ranks, whose size is learnt on arrival.
#include "cli/ranks.h"

#include <assert.h>
#include <limits.h>
#include <mpi.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/command.h"
#include "search/cluster.h"

typedef uint32_t MessageUnit; // MPI counts in ints, so a larger unit lets a message be larger

typedef struct {
    Cluster cluster;
    Buffer *inboxes;
    bool *announced;       // whether a rank's message has begun to arrive
    MPI_Request *requests; // the sends, then the receives
} World;

static void reduce(Cluster *cluster, uint64_t *values, size_t count, Reduction reduction) {
    (void)cluster;
    MPI_Op operations[] = {[REDUCE_SUM] = MPI_SUM, [REDUCE_MAX] = MPI_MAX, [REDUCE_OR] = MPI_BOR};
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_UINT64_T, operations[reduction], MPI_COMM_WORLD);
}

static bool post(Cluster *cluster, const Buffer *outboxes, Buffer *inboxes, Error *error) {
    World *world = (World *)cluster;
    world->inboxes = inboxes;
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        const size_t words = outboxes[rank].size / sizeof(MessageUnit);
        assert(outboxes[rank].size % sizeof(MessageUnit) == 0);
        if (words > INT_MAX) {
            return FAIL(error,
                        "one rank has over 8 GiB to send to another; use more ranks, or a smaller width");
        }
        world->announced[rank] = false;
        world->requests[cluster->ranks + rank] = MPI_REQUEST_NULL;
        MPI_Isend(outboxes[rank].data, (int)words, MPI_UINT32_T, (int)rank, 0, MPI_COMM_WORLD,
                  &world->requests[rank]);
    }
    return true;
}

static void receive(World *world, uint32_t rank, MPI_Message *message, const MPI_Status *status) {
    int words = 0;
    MPI_Get_count(status, MPI_UINT32_T, &words);
    uint8_t *room = buffer_extend(&world->inboxes[rank], (size_t)words * sizeof(MessageUnit));
    if (!room) {
        fputs("frameshave: out of memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, STATUS_BAD_INPUT);
    }
    MPI_Imrecv(room, words, MPI_UINT32_T, message, &world->requests[world->cluster.ranks + rank]);
    world->announced[rank] = true;
}

static void poll_ranks(Cluster *cluster) {
    World *world = (World *)cluster;
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        int arrived = false;
        MPI_Message message;
        MPI_Status status;
        if (!world->announced[rank]) {
            MPI_Improbe((int)rank, 0, MPI_COMM_WORLD, &arrived, &message, &status);
        }
        if (arrived) {
            receive(world, rank, &message, &status);
        }
    }
    int done = false;
    MPI_Testall(2 * (int)cluster->ranks, world->requests, &done, MPI_STATUSES_IGNORE);
}

static void finish(Cluster *cluster) {
    World *world = (World *)cluster;
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        if (!world->announced[rank]) {
            MPI_Message message;
            MPI_Status status;
            MPI_Mprobe((int)rank, 0, MPI_COMM_WORLD, &message, &status);
            receive(world, rank, &message, &status);
        }
    }
    MPI_Waitall(2 * (int)cluster->ranks, world->requests, MPI_STATUSES_IGNORE);
}

bool ranks_join(Cluster **cluster, Error *error) {
    static const ClusterOps ops = {reduce, post, poll_ranks, finish};
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (!cluster_check_size((uint32_t)ranks, error)) {
        return false;
    }
    World *world = memory_new(1, sizeof *world, error);
    if (!world) {
        return false;
    }
    *world = (World){.cluster = {.ops = &ops, .rank = (uint32_t)rank, .ranks = (uint32_t)ranks},
                     .announced = memory_new((size_t)ranks, sizeof(bool), error),
                     .requests = memory_new(2 * (size_t)ranks, sizeof(MPI_Request), error)};
    *cluster = &world->cluster;
    return world->announced && world->requests;
}

void ranks_leave(Cluster *cluster) {
    World *world = (World *)cluster;
    if (world) {
        free(world->announced);
        free(world->requests);
        free(world);
    }
}
