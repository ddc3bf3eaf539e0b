// Makes a BPS patch in one greedy pass. At each place it tries the cheap guesses (the same offset, the last
// shift, a run), then looks the next bytes up in an index, and takes the match that saves most.
//
// The coarse index holds a long window at every 16th place, so it is small and finds any moved block of
// some length: a match grows backwards over the bytes that were passed before it was seen. Files of
// cartridge size also get a fine index of every place, which finds the short matches.
#include <stdlib.h>

#include "base/memory.h"
#include "base/page_hints.h"
#include "base/random.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/formats/bps.h"
#include "workbench/patch/formats/envelope.h"

enum {
    WAYS = 4,
    COARSE_WINDOW = 24,
    COARSE_STRIDE_BITS = 4,
    FINE_WINDOW = 5,
    FINE_LIMIT = 12 << 20, // of both files together
    LONGEST_STEP = 31,
    LEAST_SAVING_IF_LARGE = 6, // millions of tiny actions are slow to find and to apply
    LONG_ENOUGH = 256,         // a guess this good is taken without a look-up
};

// An entry is 1 + the number of a place, counting the indexed places of the source and then of the target.
// The bits above hold a tag from the hash, which saves a cache miss on most false candidates.
typedef struct {
    uint32_t entries[WAYS]; // newest first; 0 is empty
} Bucket;

typedef struct {
    Bucket *buckets;
    size_t bucket_count;
    size_t window;
    uint32_t stride_bits;
    uint32_t first_of_target; // the entry for the target's first place
    uint32_t place_mask;
} Index;

typedef struct {
    BpsAction action;
    size_t start; // in the target
    int64_t saving;
} Match;

typedef struct {
    const Buffer *source;
    const Buffer *target;
    Buffer *patch;
    Index indexes[2];
    size_t index_count;
    size_t written; // target bytes that the patch covers so far
    size_t cursors[BPS_TARGET_COPY + 1];
    size_t shift; // source offset minus target offset at the last source copy, modulo 2^n
} Encoder;

static inline Bucket *index_bucket(const Index *index, const uint8_t *bytes, uint32_t *tag) {
    uint64_t words[COARSE_WINDOW / 8] = {0};
    if (index->window == COARSE_WINDOW) {
        memcpy(words, bytes, COARSE_WINDOW);
    } else {
        words[0] = bytes_little(bytes, FINE_WINDOW);
    }
    const uint64_t hash = random_mix(words[0] + random_mix(words[1] + random_mix(words[2])));
    *tag = (uint32_t)hash & ~index->place_mask;
    return &index->buckets[((hash >> 32) * index->bucket_count) >> 32];
}

// `first` is the entry for the file's first place.
static void index_add(const Index *index, const Buffer *file, uint32_t first, size_t start, size_t end) {
    const size_t stride = (size_t)1 << index->stride_bits;
    for (size_t at = (start + stride - 1) & ~(stride - 1); at < end && at + index->window <= file->size;
         at += stride) {
        uint32_t tag = 0;
        uint32_t *entries = index_bucket(index, file->data + at, &tag)->entries;
        memmove(entries + 1, entries, (WAYS - 1) * sizeof *entries);
        entries[0] = tag | (first + (uint32_t)(at >> index->stride_bits));
    }
}

static bool add_index(Encoder *encoder, size_t window, uint32_t stride_bits, Error *error) {
    const uint32_t first_of_target = (uint32_t)(encoder->source->size >> stride_bits) + 2;
    const uint32_t places = first_of_target + (uint32_t)(encoder->target->size >> stride_bits);
    const Index index = {.buckets = memory_new(places / WAYS + 1, sizeof(Bucket), error),
                         .bucket_count = places / WAYS + 1,
                         .window = window,
                         .stride_bits = stride_bits,
                         .first_of_target = first_of_target,
                         .place_mask = UINT32_MAX >> __builtin_clz(places)};
    if (!index.buckets) {
        return false;
    }
    huge_pages_advise(index.buckets, index.bucket_count * sizeof(Bucket));
    index_add(&index, encoder->source, 1, 0, encoder->source->size);
    encoder->indexes[encoder->index_count++] = index;
    return true;
}

// Returns the length of the action's numbers.
static size_t spell_action(const Encoder *encoder, BpsAction action,
                           uint8_t bytes[2 * ENVELOPE_NUMBER_LIMIT]) {
    const size_t length = envelope_spell_number((uint64_t)(action.length - 1) << 2 | action.kind, bytes);
    if (action.kind < BPS_SOURCE_COPY) {
        return length;
    }
    const uint64_t cursor = encoder->cursors[action.kind];
    const uint64_t distance =
        action.from >= cursor ? (action.from - cursor) << 1 : (cursor - action.from) << 1 | 1;
    return length + envelope_spell_number(distance, bytes + length);
}

static void write_action(Encoder *encoder, BpsAction action) {
    uint8_t bytes[2 * ENVELOPE_NUMBER_LIMIT];
    buffer_append(encoder->patch, bytes, spell_action(encoder, action, bytes));
    if (action.kind == BPS_TARGET_READ) {
        buffer_append(encoder->patch, encoder->target->data + encoder->written, action.length);
    } else if (action.kind == BPS_SOURCE_COPY) {
        encoder->shift = action.from - encoder->written;
    }
    encoder->cursors[action.kind] = action.from + action.length;
    encoder->written += action.length;
}

static void write_stored_bytes(Encoder *encoder, size_t end) {
    if (end > encoder->written) {
        write_action(encoder, (BpsAction){BPS_TARGET_READ, 0, end - encoder->written});
    }
}

static inline void consider(const Encoder *encoder, BpsKind kind, size_t from, size_t at, Match *best) {
    const Buffer *file = kind == BPS_TARGET_COPY ? encoder->target : encoder->source;
    const uint8_t *target = encoder->target->data;
    if (from >= (kind == BPS_TARGET_COPY ? at : file->size) || file->data[from] != target[at]) {
        return;
    }
    size_t length =
        bytes_agreeing(file->data + from, target + at, MIN(file->size - from, encoder->target->size - at));
    for (; from > 0 && at > encoder->written && file->data[from - 1] == target[at - 1]; length++) {
        from--;
        at--;
    }
    if ((int64_t)length <= best->saving) {
        return;
    }
    const BpsAction action = {kind, from, length};
    uint8_t bytes[2 * ENVELOPE_NUMBER_LIMIT];
    const int64_t saving = (int64_t)length - (int64_t)spell_action(encoder, action, bytes);
    if (saving > best->saving) {
        *best = (Match){action, at, saving};
    }
}

static void look_up(const Encoder *encoder, const Index *index, size_t at, Match *best) {
    if (at + index->window > encoder->target->size) {
        return;
    }
    uint32_t tag = 0;
    const Bucket *bucket = index_bucket(index, encoder->target->data + at, &tag);
    for (size_t way = 0; way < WAYS && bucket->entries[way] != 0; way++) {
        const uint32_t entry = bucket->entries[way] ^ tag;
        if (entry <= index->place_mask) {
            const bool in_source = entry < index->first_of_target;
            const size_t place = entry - (in_source ? 1 : index->first_of_target);
            consider(encoder, in_source ? BPS_SOURCE_COPY : BPS_TARGET_COPY, place << index->stride_bits, at,
                     best);
        }
    }
}

static bool is_large(const Encoder *encoder) {
    return encoder->source->size + encoder->target->size > FINE_LIMIT;
}

// The length is 0 if no match is worth breaking a row of stored bytes for.
static Match find_match(const Encoder *encoder, size_t at) {
    Match best = {.saving = is_large(encoder) ? LEAST_SAVING_IF_LARGE - 1 : 1};
    consider(encoder, BPS_SOURCE_READ, at, at, &best);
    if (encoder->shift != 0) {
        consider(encoder, BPS_SOURCE_COPY, at + encoder->shift, at, &best);
    }
    consider(encoder, BPS_TARGET_COPY, at - 1, at, &best);
    for (size_t i = 0; i < encoder->index_count && best.saving < LONG_ENOUGH; i++) {
        look_up(encoder, &encoder->indexes[i], at, &best);
    }
    return best;
}

static void encode(Encoder *encoder) {
    const Buffer *target = encoder->target;
    for (size_t at = 0; at < target->size;) {
        const Match match = find_match(encoder, at);
        if (match.action.length > 0) {
            write_stored_bytes(encoder, match.start);
            write_action(encoder, match.action);
            at = encoder->written;
            continue;
        }
        // Large files step faster through new data. An odd step meets every phase of the stride.
        const size_t step = is_large(encoder) ? MIN((at - encoder->written) / 32 | 1, LONGEST_STEP) : 1;
        for (size_t i = 0; i < encoder->index_count; i++) {
            index_add(&encoder->indexes[i], target, encoder->indexes[i].first_of_target, at, at + step);
        }
        at += step;
    }
    write_stored_bytes(encoder, target->size);
}

PatchVerdict bps_create(const Buffer *source, const Buffer *target, Buffer *patch, Error *error) {
    Encoder encoder = {.source = source, .target = target, .patch = patch};
    const bool ready = add_index(&encoder, COARSE_WINDOW, COARSE_STRIDE_BITS, error) &&
                       (is_large(&encoder) || add_index(&encoder, FINE_WINDOW, 0, error));
    if (ready) {
        envelope_begin(patch, source, target);
        envelope_write_number(patch, 0); // no metadata
        encode(&encoder);
        envelope_end(patch, source, target);
    }
    for (size_t i = 0; i < encoder.index_count; i++) {
        free(encoder.indexes[i].buckets);
    }
    return patch_verdict(ready);
}
