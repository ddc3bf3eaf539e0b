// Moves children between ranks. Their nodes go to the rank that owns the key, while the next slice is being
// stepped. Their bytes stay where they were made until the cut is known, and follow only for the survivors.
//
// Which nodes travel is a matter of chance, so they are picked out 64 at a time as a set, and never by a
// branch.
#include <stdlib.h>
#include <string.h>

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

// Of the 64 nodes of the frontier from `at`, those whose bytes another rank made.
static LaneSet guests_at(const Beam *beam, size_t at) {
    const Node *nodes = frontier_nodes(&beam->frontier) + at;
    LaneSet guests = 0;
    for (size_t i = 0; i < MIN(beam->frontier.count - at, 64); i++) {
        guests |= (LaneSet)(nodes[i].rank != beam->cluster->rank) << i;
    }
    return guests;
}

bool exchange_requests(Beam *beam, size_t *records, Error *error) {
    const Node *nodes = frontier_nodes(&beam->frontier);
    uint32_t *slots = beam->children.slots.bytes;
    for (uint32_t at = 0; at < beam->frontier.count; at += 64) {
        const LaneSet guests = guests_at(beam, at);
        FOR_EACH_LANE(i, tags_present(at, beam->frontier.count) & ~guests) {
            slots[nodes[at + i].job] = at + i + 1;
        }
        FOR_EACH_LANE(i, guests) {
            buffer_append(&beam->mail.out[nodes[at + i].rank], &nodes[at + i].job, sizeof nodes->job);
        }
    }
    if (!mail_exchange(&beam->mail, error)) {
        return false;
    }
    for (const Buffer *in = beam->mail.in; in < beam->mail.in + beam->cluster->ranks; in++) {
        for (size_t i = 0; i < in->size / sizeof(uint32_t); i++) {
            *records += 1;
            slots[((const uint32_t *)in->data)[i]] = (uint32_t)*records;
        }
    }
    return true;
}

bool exchange_records(Beam *beam, Error *error) {
    const States *states = &beam->next;
    Mail *mail = &beam->mail;
    size_t first = beam->frontier.count;
    Buffer *lent = memory_new(beam->cluster->ranks, sizeof *lent, error);
    for (uint32_t rank = 0; lent && rank < beam->cluster->ranks; rank++) {
        const size_t count = mail->in[rank].size / sizeof(uint32_t);
        lent[rank] = (Buffer){.data = states_record(states, first), .size = count * states->stride};
        first += count;
    }
    const bool exchanged = lent && mail_exchange_lent(mail, lent, error);
    // They come in the order in which they were asked for. From here on `lent` points at the next of each
    // rank.
    for (uint32_t rank = 0; exchanged && rank < beam->cluster->ranks; rank++) {
        lent[rank].data = mail->in[rank].data;
    }
    const Node *nodes = frontier_nodes(&beam->frontier);
    for (size_t at = 0; exchanged && states->stride > 0 && at < beam->frontier.count; at += 64) {
        FOR_EACH_LANE(i, guests_at(beam, at)) {
            Buffer *in = &lent[nodes[at + i].rank];
            memcpy(states_record(states, at + i), in->data, states->stride);
            in->data += states->stride;
        }
    }
    free(lent);
    return exchanged;
}
