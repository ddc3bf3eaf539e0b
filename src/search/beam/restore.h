// Gives the nodes of a checkpoint their states again.
#pragma once

#include "search/beam/beam.h"

// What a checkpoint says about the frontier's bytes. They are those of the release that wrote it.
typedef struct {
    uint32_t size;
    uint8_t *base;
    uint64_t *rows; // in which the states differ from the base
    BeamNode first;
    uint8_t *first_bytes; // only in version 1
} StoredFrontier;

// Fails unless the frontier fits in memory.
bool beam_check_room(const Beam *beam, Error *error);

// The frontier has this rank's nodes, and the history all links. If states come out differently than they
// were stored, it sets `seen_total` to 0 and gives up the proof. If the pass cannot go on, it plans another
// and leaves the frontier empty.
bool beam_restore(Beam *beam, const CheckpointReader *reader, const StoredFrontier *stored, Error *error);
