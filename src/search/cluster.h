// The ranks that share one search. Every rank makes the same calls in the same order. A transport that loses
// a rank ends the program, so only memory can fail here.
#pragma once

#include "base/buffer.h"
#include "search/search.h"

typedef enum { REDUCE_SUM, REDUCE_MAX, REDUCE_OR } Reduction;

typedef struct {
    void (*reduce)(Cluster *cluster, uint64_t *values, size_t count, Reduction reduction);
    // Starts to send outboxes[r] to rank r, and to fill inboxes[r] with what rank r sends here. Neither may
    // be touched until `finish` has returned.
    bool (*post)(Cluster *cluster, const Buffer *outboxes, Buffer *inboxes, Error *error);
    // Lets a posted exchange move on, without waiting.
    void (*poll)(Cluster *cluster);
    void (*finish)(Cluster *cluster);
} ClusterOps;

struct Cluster {
    const ClusterOps *ops; // not used when there is one rank
    uint32_t rank;
    uint32_t ranks;
    uint64_t bytes_sent; // by this rank to the others
};

// The rank that holds a key. It goes by other bits than the seen-set does.
static inline uint32_t cluster_owner(const Cluster *cluster, uint64_t hash) {
    return (uint32_t)((hash >> 34 & 0xFFFFFF) * cluster->ranks >> 24);
}

// For a transport to call, before it makes a cluster of that many.
bool cluster_check_size(uint32_t ranks, Error *error);

// Combines the values of all ranks, one by one.
void cluster_reduce(Cluster *cluster, uint64_t *values, size_t count, Reduction reduction);
uint64_t cluster_sum(Cluster *cluster, uint64_t value);
uint64_t cluster_max(Cluster *cluster, uint64_t value);

// The sum of `count` over the ranks before this one.
bool cluster_count_before(Cluster *cluster, uint32_t count, uint32_t *before, Error *error);
// Replaces `bytes` with those of all ranks, in the order of the ranks.
bool cluster_gather(Cluster *cluster, Buffer *bytes, Error *error);

// A buffer to and a buffer from each rank.
typedef struct {
    Cluster *cluster;
    Buffer *out;
    Buffer *in;
} Mail;

bool mail_create(Mail *mail, Cluster *cluster, Error *error);
void mail_destroy(Mail *mail);
bool mail_post(Mail *mail, Error *error);
// Waits for the inboxes to fill, and empties the outboxes.
void mail_finish(Mail *mail);
bool mail_exchange(Mail *mail, Error *error);
