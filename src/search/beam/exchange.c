// Moves children between ranks. Their nodes go to the rank that owns the key, while the next slice is being
// stepped. Their bytes stay where they were made until the cut is known, and follow only for the survivors.
//
// Which nodes travel is a matter of chance, so they are picked out 64 at a time as a set, and never by a
// branch.
#include "search/beam/exchange.h"

#include "base/memory.h"

enum { AHEAD = 64 * sizeof(Node) }; // how far ahead memory is asked for

static uint64_t hash_of(const Node *node, Address address) {
    return address == BY_PLACE ? node_place_hash(node) : node->key;
}

void exchange_pack(const Beam *beam, const Worker *worker, size_t first, size_t end, Address address) {
    const Node *nodes = children_nodes(beam);
    const Cluster cluster = *beam->cluster;
    uint8_t *tags = children_tags(beam);
    Buffer *boxes = beam->locals[worker->number].boxes;
    for (size_t at = first; cluster.ranks > 1 && at < end; at += 64) {
        uint32_t owners[64];
        LaneSet leaving = 0;
        FOR_EACH_LANE(i, tags_living(tags, at, end)) {
            owners[i] = cluster_owner(&cluster, hash_of(&nodes[at + i], address));
            leaving |= (LaneSet)(owners[i] != cluster.rank) << i;
        }
        FOR_EACH_LANE(i, leaving) {
            Buffer *box = &boxes[owners[i]];
            buffer_append(box, &nodes[at + i], sizeof(Node));
            __builtin_prefetch(box->data + MIN(box->size + AHEAD, box->capacity), 1);
            tags[at + i] = TAG_DEAD;
        }
    }
}

// The first worker's boxes change places with the empty ones of the last post, so their bytes are not copied.
static bool post(Beam *beam, Error *error) {
    for (uint32_t rank = 0; rank < beam->cluster->ranks; rank++) {
        Buffer *out = &beam->mail.out[rank];
        const Buffer empty = *out;
        *out = beam->locals->boxes[rank];
        beam->locals->boxes[rank] = empty;
        for (const WorkerState *local = beam->locals + 1; local < beam->locals + beam->pool->count; local++) {
            buffer_append(out, local->boxes[rank].data, local->boxes[rank].size);
            out->failed |= local->boxes[rank].failed;
            buffer_truncate(&local->boxes[rank], 0);
        }
    }
    return mail_post(&beam->mail, error);
}

bool exchange_take(Beam *beam, const Buffer *in, size_t settled, Address address, Error *error) {
    Children *children = &beam->children;
    const Node *guest = (const Node *)in->data;
    for (size_t left = in->size / sizeof(Node); left > 0;) {
        const bool appends = children->vacant >= settled;
        const size_t at = appends ? children->count : children->vacant;
        const size_t end = appends ? at + MIN(left, 64) : MIN(at + 64, settled);
        if (appends && (!arena_grow(&children->nodes, end * sizeof(Node), error) ||
                        !arena_grow(&children->tags, end, error))) {
            return false;
        }
        Node *nodes = children_nodes(beam);
        uint8_t *tags = children_tags(beam);
        LaneSet places = appends ? tags_present(at, end) : tags_within(tags, at, end, TAG_DEAD, 1);
        for (; places && left > 0; places &= places - 1, left--, guest++) {
            __builtin_prefetch(&nodes[MIN(at + 64 + lanes_lowest(places), children->count)], 1);
            nodes[at + lanes_lowest(places)] = *guest;
            tags[at + lanes_lowest(places)] = tag_of(hash_of(guest, address));
        }
        *(appends ? &children->count : &children->vacant) = (uint32_t)(places ? at : end);
    }
    return true;
}

static bool receive(const Slice *done, const SlicedJob *job, Error *error) {
    Mail *mail = &done->beam->mail;
    mail_finish(mail);
    for (const Buffer *in = mail->in; in < mail->in + mail->cluster->ranks; in++) {
        if (!job->take(done, in, error)) {
            return false;
        }
    }
    return true;
}

void slice_poll(const Slice *slice, const Worker *worker) {
    if (slice->number > 0 && worker->number == 0) {
        slice->beam->cluster->ops->poll(slice->beam->cluster);
    }
}

bool exchange_run(Beam *beam, const SlicedJob *job, Error *error) {
    const bool alone = beam->cluster->ranks == 1;
    for (Slice slice = {beam, 0, exchange_slices(beam), job->context}; slice.number < slice.count;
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
    Address address;
} Move;

static bool pack_children(void *context, Worker *worker) {
    const Slice *slice = context;
    const Move *move = slice->context;
    const size_t first = slice_start(slice, move->count);
    const size_t count = slice_end(slice, move->count) - first;
    exchange_pack(slice->beam, worker, first + beam_share(slice->beam, count, worker->number),
                  first + beam_share(slice->beam, count, worker->number + 1), move->address);
    return true;
}

static bool take_children(const Slice *done, const Buffer *in, Error *error) {
    const Move *move = done->context;
    return exchange_take(done->beam, in, slice_end(done, move->count), move->address, error);
}

bool exchange_children(Beam *beam, Address address, Error *error) {
    const Move move = {beam->children.count, address};
    beam->children.vacant = 0;
    return beam->cluster->ranks == 1 ||
           exchange_run(beam,
                        &(SlicedJob){pack_children, take_children, move.count / exchange_slices(beam), &move},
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
static void list_guests(const Beam *beam) {
    const Node *nodes = frontier_nodes(&beam->frontier);
    const uint32_t count = beam->frontier.count;
    uint32_t *slots = beam->children.slots.bytes;
    for (uint32_t at = 0; at < count; at += 64) {
        LaneSet guests = 0;
        FOR_EACH_LANE(i, tags_present(at, count)) {
            guests |= (LaneSet)(nodes[at + i].rank != beam->cluster->rank) << i;
        }
        FOR_EACH_LANE(i, tags_present(at, count) & ~guests) {
            slots[nodes[at + i].job] = at + i + 1;
        }
        FOR_EACH_LANE(i, guests) {
            const Node *node = &nodes[at + i];
            buffer_append(&beam->mail.out[node->rank], &(Request){node->job, at + i}, sizeof(Request));
        }
    }
}

bool exchange_requests(Beam *beam, Error *error) {
    list_guests(beam);
    if (!mail_exchange(&beam->mail, error)) {
        return false;
    }
    uint32_t *slots = beam->children.slots.bytes;
    uint32_t slot = beam->frontier.count;
    buffer_truncate(&beam->loans, 0);
    for (uint32_t rank = 0; rank < beam->cluster->ranks; rank++) {
        const Request *requests = (const Request *)beam->mail.in[rank].data;
        for (size_t i = 0; i < beam->mail.in[rank].size / sizeof *requests; i++) {
            slots[requests[i].job] = ++slot;
            buffer_append(&beam->loans, &(Loan){rank, requests[i].index}, sizeof(Loan));
        }
    }
    return buffer_ok(&beam->loans, error);
}
