// Moves children between ranks. Their nodes go to the rank that owns the key, while the next slice is being
// stepped. Their bytes stay where they were made until the cut is known, and follow only for the survivors.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "search/beam/beam.h"

uint64_t exchange_by_key(const Node *node) {
    return node->key;
}

bool exchange_post(Beam *beam, size_t first, size_t end, NodeHash *hash, Error *error) {
    const Node *nodes = children_nodes(beam);
    uint8_t *tags = children_tags(beam);
    for (size_t at = first; at < end; at += 64) {
        FOR_EACH_LANE(i, tags_living(tags, at, end)) {
            const uint32_t owner = beam_owner(beam, hash(&nodes[at + i]));
            if (owner != beam->cluster->rank) {
                buffer_append(&beam->mail.out[owner], &nodes[at + i], sizeof(Node));
                tags[at + i] = TAG_DEAD;
            }
        }
    }
    beam->posted_hash = hash;
    return mail_post(&beam->mail, error);
}

static bool take_in(Beam *beam, const Node *guests, size_t count, size_t settled, Error *error) {
    Children *children = &beam->children;
    size_t placed = 0;
    for (; placed < count && children->vacant < settled; children->vacant++) {
        if (children_tags(beam)[children->vacant] == TAG_DEAD) {
            children_tags(beam)[children->vacant] = tag_of(beam->posted_hash(&guests[placed]));
            children_nodes(beam)[children->vacant] = guests[placed++];
        }
    }
    const size_t total = children->count + count - placed;
    if (!arena_grow(&children->nodes, total * sizeof(Node), error) ||
        !arena_grow(&children->tags, total, error)) {
        return false;
    }
    for (; placed < count; children->count++) {
        children_tags(beam)[children->count] = tag_of(beam->posted_hash(&guests[placed]));
        children_nodes(beam)[children->count] = guests[placed++];
    }
    return true;
}

bool exchange_receive(Beam *beam, size_t settled, Error *error) {
    mail_finish(&beam->mail);
    for (const Buffer *in = beam->mail.in; in < beam->mail.in + beam->cluster->ranks; in++) {
        if (!take_in(beam, (const Node *)in->data, in->size / sizeof(Node), settled, error)) {
            return false;
        }
    }
    return true;
}

bool exchange_children(Beam *beam, NodeHash *hash, Error *error) {
    beam->children.vacant = 0;
    return beam->cluster->ranks == 1 || (exchange_post(beam, 0, beam->children.count, hash, error) &&
                                         exchange_receive(beam, beam->children.count, error));
}

bool exchange_requests(Beam *beam, size_t *records, Error *error) {
    const Node *nodes = frontier_nodes(&beam->frontier);
    uint32_t *slots = beam->children.slots.bytes;
    for (uint32_t i = 0; i < beam->frontier.count; i++) {
        if (nodes[i].rank == beam->cluster->rank) {
            slots[nodes[i].job] = i + 1;
        } else {
            buffer_append(&beam->mail.out[nodes[i].rank], &nodes[i].job, sizeof nodes[i].job);
        }
    }
    if (!mail_exchange(&beam->mail, error)) {
        return false;
    }
    for (const Buffer *in = beam->mail.in; in < beam->mail.in + beam->cluster->ranks; in++) {
        for (size_t i = 0; i < in->size / sizeof(uint32_t); i++) {
            slots[((const uint32_t *)in->data)[i]] = (uint32_t)++ * records;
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
    free(lent);
    if (!exchanged) {
        return false;
    }
    // They come in the order in which they were asked for, so each inbox is used up from its end.
    const Node *nodes = frontier_nodes(&beam->frontier);
    for (size_t i = beam->frontier.count; i-- > 0 && states->stride > 0;) {
        if (nodes[i].rank != beam->cluster->rank) {
            Buffer *in = &mail->in[nodes[i].rank];
            in->size -= states->stride;
            memcpy(states_record(states, i), in->data + in->size, states->stride);
        }
    }
    return true;
}
