// Moves children between ranks. Their nodes go to the rank that owns the key, while the next slice is being
// stepped. Their bytes stay where they were made until the cut is known, and follow only for the survivors.
//
// Which nodes travel is a matter of chance, so they are picked out 64 at a time as a set, and never by a
// branch.
#include "search/beam/exchange.h"

#include "base/memory.h"

enum { AHEAD = 64 * sizeof(BeamNode) }; // how far ahead memory is asked for

static uint64_t hash_of(const Beam *beam, const BeamNode *node, OwnerRule rule) {
    return rule == BY_PLACE ? node_place_hash(node) : rule == BY_TWINS ? twins_hash(beam, node) : node->key;
}

void exchange_pack(const Beam *beam, const Worker *worker, size_t first, size_t end, OwnerRule rule) {
    const BeamNode *nodes = children_nodes(beam);
    const Cluster cluster = *beam->cluster;
    uint8_t *tags = children_tags(beam);
    Buffer *outboxes = beam->workers[worker->number].outboxes;
    for (size_t at = first; cluster.ranks > 1 && at < end; at += 64) {
        uint32_t owners[64];
        LaneSet leaving = 0;
        FOR_EACH_LANE(i, tags_living(tags, at, end)) {
            owners[i] = cluster_owner(&cluster, hash_of(beam, &nodes[at + i], rule));
            leaving |= (LaneSet)(owners[i] != cluster.rank) << i;
        }
        FOR_EACH_LANE(i, leaving) {
            Buffer *outbox = &outboxes[owners[i]];
            buffer_append(outbox, &nodes[at + i], sizeof(BeamNode));
            __builtin_prefetch(outbox->data + MIN(outbox->size + AHEAD, outbox->capacity), 1);
            tags[at + i] = TAG_DEAD;
        }
    }
}

// The first worker's outboxes change places with the empty ones of the last post, so their bytes are not
// copied.
static bool post(Beam *beam, Error *error) {
    for (uint32_t rank = 0; rank < beam->cluster->ranks; rank++) {
        Buffer *out = &beam->mail.out[rank];
        const Buffer empty = *out;
        *out = beam->workers->outboxes[rank];
        beam->workers->outboxes[rank] = empty;
        for (const BeamWorker *beam_worker = beam->workers + 1;
             beam_worker < beam->workers + beam->pool->count; beam_worker++) {
            buffer_append(out, beam_worker->outboxes[rank].data, beam_worker->outboxes[rank].size);
            out->failed |= beam_worker->outboxes[rank].failed;
            buffer_truncate(&beam_worker->outboxes[rank], 0);
        }
    }
    return mail_post(&beam->mail, error);
}

bool exchange_take(Beam *beam, const Buffer *in, size_t settled, OwnerRule rule, Error *error) {
    Children *children = &beam->children;
    const BeamNode *arrival = (const BeamNode *)in->data;
    for (size_t left = in->size / sizeof(BeamNode); left > 0;) {
        const bool appends = children->vacant >= settled;
        const size_t at = appends ? children->count : children->vacant;
        const size_t end = appends ? at + MIN(left, 64) : MIN(at + 64, settled);
        if (appends && (!arena_grow(&children->nodes, end * sizeof(BeamNode), error) ||
                        !arena_grow(&children->tags, end, error))) {
            return false;
        }
        BeamNode *nodes = children_nodes(beam);
        uint8_t *tags = children_tags(beam);
        LaneSet places = appends ? tags_present(at, end) : tags_within(tags, at, end, TAG_DEAD, 1);
        for (; places && left > 0; places &= places - 1, left--, arrival++) {
            __builtin_prefetch(&nodes[MIN(at + 64 + lanes_lowest(places), children->count)], 1);
            nodes[at + lanes_lowest(places)] = *arrival;
            tags[at + lanes_lowest(places)] = tag_of(hash_of(beam, arrival, rule));
        }
        *(appends ? &children->count : &children->vacant) = (uint32_t)(places ? at : end);
    }
    return true;
}

static bool receive(const JobSlice *done, const SlicedJob *job, Error *error) {
    Mail *mail = &done->beam->mail;
    mail_finish(mail);
    for (const Buffer *in = mail->in; in < mail->in + mail->cluster->ranks; in++) {
        if (!job->take(done, in, error)) {
            return false;
        }
    }
    return true;
}

void slice_poll(const JobSlice *slice, const Worker *worker) {
    if (slice->number > 0 && worker->number == 0) {
        slice->beam->cluster->ops->poll(slice->beam->cluster);
    }
}

bool exchange_run(Beam *beam, const SlicedJob *job, Error *error) {
    const bool alone = beam->cluster->ranks == 1;
    for (JobSlice slice = {beam, 0, exchange_slices(beam), job->context}; slice.number < slice.count;
         slice.number++) {
        if (!beam_run(beam, job->run, &slice, job->nodes, error) ||
            (slice.number > 0 && !receive(&slice, job, error)) || (!alone && !post(beam, error)) ||
            (!alone && slice.number + 1 == slice.count && !receive(&slice, job, error))) {
            return false;
        }
    }
    return true;
}

typedef struct {
    size_t count; // of the children before any arrived
    OwnerRule rule;
} ChildTransfer;

static bool pack_children(void *context, Worker *worker) {
    const JobSlice *slice = context;
    const ChildTransfer *transfer = slice->context;
    const size_t first = slice_start(slice, transfer->count);
    const size_t count = slice_end(slice, transfer->count) - first;
    exchange_pack(slice->beam, worker, first + beam_share(slice->beam, count, worker->number),
                  first + beam_share(slice->beam, count, worker->number + 1), transfer->rule);
    return true;
}

static bool take_children(const JobSlice *done, const Buffer *in, Error *error) {
    const ChildTransfer *transfer = done->context;
    return exchange_take(done->beam, in, slice_end(done, transfer->count), transfer->rule, error);
}

bool exchange_children(Beam *beam, OwnerRule rule, Error *error) {
    const ChildTransfer transfer = {beam->children.count, rule};
    beam->children.vacant = 0;
    return beam->cluster->ranks == 1 ||
           exchange_run(
               beam,
               &(SlicedJob){pack_children, take_children, transfer.count / exchange_slices(beam), &transfer},
               error);
}

size_t exchange_slices(const Beam *beam) {
    enum { MOST_SLICES = 16, PARENTS_A_SLICE = 1024 };
    const uint32_t ranks = beam->cluster->ranks;
    return ranks > 1 ? MIN(beam->frontier.total / ranks / PARENTS_A_SLICE + 1, MOST_SLICES) : 1;
}

typedef struct {
    uint32_t job;
    uint32_t index;
} Request;

// Puts a request in the mail for each of the frontier's nodes that another rank made. The others get their
// slots.
static void request_records(const Beam *beam) {
    const BeamNode *nodes = frontier_nodes(&beam->frontier);
    const uint32_t count = beam->frontier.count;
    uint32_t *slots = beam->children.slots.bytes;
    for (uint32_t at = 0; at < count; at += 64) {
        LaneSet made_elsewhere = 0;
        FOR_EACH_LANE(i, tags_present(at, count)) {
            made_elsewhere |= (LaneSet)(nodes[at + i].rank != beam->cluster->rank) << i;
        }
        FOR_EACH_LANE(i, tags_present(at, count) & ~made_elsewhere) {
            slots[nodes[at + i].job] = at + i + 1;
        }
        FOR_EACH_LANE(i, made_elsewhere) {
            const BeamNode *node = &nodes[at + i];
            buffer_append(&beam->mail.out[node->rank], &(Request){node->job, at + i}, sizeof(Request));
        }
    }
}

bool exchange_requests(Beam *beam, Error *error) {
    request_records(beam);
    if (!mail_exchange(&beam->mail, error)) {
        return false;
    }
    uint32_t *slots = beam->children.slots.bytes;
    uint32_t slot = beam->frontier.count;
    buffer_truncate(&beam->remote_records, 0);
    for (uint32_t rank = 0; rank < beam->cluster->ranks; rank++) {
        const Request *requests = (const Request *)beam->mail.in[rank].data;
        for (size_t i = 0; i < beam->mail.in[rank].size / sizeof *requests; i++) {
            slots[requests[i].job] = ++slot;
            buffer_append(&beam->remote_records, &(RemoteRecord){rank, requests[i].index},
                          sizeof(RemoteRecord));
        }
    }
    return buffer_ok(&beam->remote_records, error);
}
