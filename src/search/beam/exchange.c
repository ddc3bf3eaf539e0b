// Moves children between ranks. Their nodes go to the rank that owns the key, while the next slice is being
// stepped. Their bytes stay where they were made until the cut is known, and follow only for the survivors.
//
// Which nodes travel is a matter of chance, so they are picked out 64 at a time as a set, and never by a
// branch.
#include "base/memory.h"
#include "search/beam/beam.h"

enum { AHEAD = 64 * sizeof(Node) }; // how far ahead memory is asked for

static uint64_t hash_of(const Node *node, Address address) {
    return address == BY_PLACE ? node_place_hash(node) : node->key;
}

void exchange_pack(const Beam *beam, const Hand *hand, size_t first, size_t end, Address address) {
    const Node *nodes = children_nodes(beam);
    const Cluster cluster = *beam->cluster;
    uint8_t *tags = children_tags(beam);
    Buffer *boxes = beam->desks[hand->number].boxes;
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

// The first hand's boxes change places with the empty ones of the last post, so their bytes are not copied.
bool exchange_post(Beam *beam, Error *error) {
    for (uint32_t rank = 0; rank < beam->cluster->ranks; rank++) {
        Buffer *out = &beam->mail.out[rank];
        const Buffer empty = *out;
        *out = beam->desks->boxes[rank];
        beam->desks->boxes[rank] = empty;
        for (const Desk *desk = beam->desks + 1; desk < beam->desks + beam->crew.count; desk++) {
            buffer_append(out, desk->boxes[rank].data, desk->boxes[rank].size);
            out->failed |= desk->boxes[rank].failed;
            buffer_truncate(&desk->boxes[rank], 0);
        }
    }
    return mail_post(&beam->mail, error);
}

static bool take_in(Beam *beam, const Buffer *in, size_t settled, Address address, Error *error) {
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

bool exchange_receive(Beam *beam, size_t settled, Address address, Error *error) {
    mail_finish(&beam->mail);
    for (const Buffer *in = beam->mail.in; in < beam->mail.in + beam->cluster->ranks; in++) {
        if (!take_in(beam, in, settled, address, error)) {
            return false;
        }
    }
    return true;
}

bool exchange_children(Beam *beam, Address address, Error *error) {
    const size_t count = beam->children.count;
    const size_t slices = beam->cluster->ranks > 1 ? exchange_slices(beam) : 0;
    beam->children.vacant = 0;
    for (size_t n = 0; n < slices; n++) {
        const size_t end = count * (n + 1) / slices;
        exchange_pack(beam, beam->crew.hands, count * n / slices, end, address);
        if (!exchange_post(beam, error) || !exchange_receive(beam, end, address, error)) {
            return false;
        }
    }
    return true;
}

size_t exchange_slices(const Beam *beam) {
    enum { MOST_SLICES = 16, PARENTS_A_SLICE = 1024 };
    const uint32_t ranks = beam->cluster->ranks;
    return ranks > 1 ? MIN(beam->frontier.total / ranks / PARENTS_A_SLICE + 1, MOST_SLICES) : 1;
}

// Lists by rank the frontier's nodes whose bytes were made there: their jobs in the mail, and their indexes
// in the first hand's boxes. The others get their slots.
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
            buffer_append(&beam->mail.out[node->rank], &node->job, sizeof node->job);
            buffer_append(&beam->desks->boxes[node->rank], &(uint32_t){at + i}, sizeof(uint32_t));
        }
    }
}

bool exchange_requests(Beam *beam, Error *error) {
    const size_t stride = states_stride(beam->children.rows, beam->crew.state_size);
    list_guests(beam);
    if (!mail_exchange(&beam->mail, error)) {
        return false;
    }
    uint32_t *slots = beam->children.slots.bytes;
    uint32_t lent = 0;
    for (uint32_t rank = 0; rank < beam->cluster->ranks; rank++) {
        const Buffer *in = &beam->mail.in[rank];
        for (size_t i = 0; i < in->size / sizeof(uint32_t); i++) {
            slots[((const uint32_t *)in->data)[i]] = beam->frontier.count + ++lent;
        }
        beam->lent_ends[rank] = lent;
        if (!buffer_ok(&beam->desks->boxes[rank], error)) {
            return false;
        }
    }
    Arena *room = &beam->children.nodes;
    return arena_fit(room, lent * stride, budget_slack(beam) + room->resident, error);
}

// Sends each rank a slice of the records that it asked for, and puts those that arrive in their places.
static bool exchange_slice(Beam *beam, size_t n, size_t slices, Error *error) {
    const States *states = &beam->next;
    for (size_t rank = 0, first = 0; rank < beam->cluster->ranks; first = beam->lent_ends[rank++]) {
        const size_t count = beam->lent_ends[rank] - first;
        const size_t start = first + count * n / slices;
        const size_t end = first + count * (n + 1) / slices;
        Buffer *out = &beam->mail.out[rank];
        uint8_t *bytes = buffer_extend(out, (end - start) * states_squeezed_limit(states));
        for (size_t i = start; bytes && i < end; i++) {
            bytes = states_squeeze(states, lent_record(beam, i), bytes);
        }
        buffer_truncate(out, bytes ? (size_t)(bytes - out->data) : 0);
    }
    if (!mail_exchange(&beam->mail, error)) {
        return false;
    }
    for (uint32_t rank = 0; rank < beam->cluster->ranks; rank++) {
        const uint32_t *indexes = (const uint32_t *)beam->desks->boxes[rank].data;
        const size_t count = beam->desks->boxes[rank].size / sizeof *indexes;
        const uint8_t *bytes = beam->mail.in[rank].data;
        for (size_t i = count * n / slices; i < count * (n + 1) / slices; i++) {
            bytes = states_swell(states, bytes, states_record(states, indexes[i]));
        }
    }
    return true;
}

bool exchange_records(Beam *beam, Error *error) {
    const size_t slices = exchange_slices(beam);
    bool exchanged = true;
    for (size_t n = 0; exchanged && n < slices; n++) {
        exchanged = exchange_slice(beam, n, slices, error);
    }
    for (uint32_t rank = 0; rank < beam->cluster->ranks; rank++) {
        buffer_truncate(&beam->desks->boxes[rank], 0);
    }
    return exchanged;
}
