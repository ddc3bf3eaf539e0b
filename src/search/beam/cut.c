// Finds the beam's cut-off without sorting: count the nodes by their top digit, keep only those that share
// the digit at which the count runs out, and go on to the next. Only the counts cross between ranks.
#include <string.h>

#include "search/beam/beam.h"
#include "search/beam/order.h"

enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };

// At the front of each worker's scratch space.
typedef struct {
    uint64_t bits[4]; // the ones seen in each half of the orders, then the zeros
    uint32_t counts[DIGITS];
    SortKey orders[];
} CutCandidates;

typedef struct {
    Beam *beam;
    const BeamNode *nodes;
    const uint8_t *tags;
    size_t count;
    SortDigit digit;
    uint32_t chosen;
    SortKey threshold;
} Selection;

static CutCandidates *candidates_of(const Selection *selection, uint32_t worker) {
    return selection->beam->workers[worker].scratch.bytes;
}

static void note_bits(CutCandidates *candidates, size_t count) {
    SortKey ones = {0};
    SortKey zeros = {0};
    for (size_t i = 0; i < count; i++) {
        ones = (SortKey){ones.high | candidates->orders[i].high, ones.low | candidates->orders[i].low};
        zeros = (SortKey){zeros.high | ~candidates->orders[i].high, zeros.low | ~candidates->orders[i].low};
    }
    memcpy(candidates->bits, (uint64_t[]){ones.high, ones.low, zeros.high, zeros.low},
           sizeof candidates->bits);
}

static bool list_candidates(void *context, Worker *worker) {
    const Selection *selection = context;
    const size_t first = beam_share(selection->beam, selection->count, worker->number);
    const size_t end = beam_share(selection->beam, selection->count, worker->number + 1);
    if (!beam_scratch(selection->beam, worker, sizeof(CutCandidates) + (end - first) * sizeof(SortKey))) {
        return false;
    }
    CutCandidates *candidates = candidates_of(selection, worker->number);
    size_t count = 0;
    for (size_t at = first; at < end; at += 64) {
        FOR_EACH_LANE(i, selection->tags ? tags_to_read(selection->nodes, selection->tags, at, end)
                                         : tags_present(at, end)) {
            candidates->orders[count++] = cut_order(&selection->nodes[at + i]);
        }
    }
    selection->beam->workers[worker->number].count = count;
    note_bits(candidates, count);
    return true;
}

static bool count_digits(void *context, Worker *worker) {
    const Selection *selection = context;
    CutCandidates *candidates = candidates_of(selection, worker->number);
    const SortDigit digit = selection->digit;
    memset(candidates->counts, 0, sizeof candidates->counts);
    for (size_t i = selection->beam->workers[worker->number].count; i-- > 0;) {
        candidates->counts[digit_of(digit, candidates->orders[i])]++;
    }
    return true;
}

static bool narrow_candidates(void *context, Worker *worker) {
    const Selection selection = *(const Selection *)context;
    BeamWorker *beam_worker = &selection.beam->workers[worker->number];
    CutCandidates *candidates = beam_worker->scratch.bytes;
    const size_t count = beam_worker->count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const SortKey order = candidates->orders[i];
        candidates->orders[kept] = order;
        kept += digit_of(selection.digit, order) == selection.chosen;
    }
    beam_worker->count = kept;
    note_bits(candidates, kept);
    return true;
}

// Sets the digit to look at next. If the candidates are all alike, sets the threshold instead and returns
// false.
static bool choose_digit(Selection *selection) {
    uint64_t bits[4] = {0};
    for (uint32_t worker = 0; worker < selection->beam->pool->count; worker++) {
        for (size_t i = 0; i < COUNT_OF(bits); i++) {
            bits[i] |= candidates_of(selection, worker)->bits[i];
        }
    }
    cluster_reduce(selection->beam->cluster, bits, COUNT_OF(bits), REDUCE_OR);
    const SortKey differing = {bits[0] & bits[2], bits[1] & bits[3]};
    selection->threshold = (SortKey){bits[0], bits[1]};
    if (!differing.high && !differing.low) {
        return false;
    }
    selection->digit = digit_at_top(differing, DIGIT_BITS);
    return true;
}

// Chooses the value of the digit within which the `keep`th node lies, and returns its place among those.
static uint64_t choose_value(Selection *selection, uint64_t keep) {
    uint64_t counts[DIGITS] = {0};
    for (uint32_t worker = 0; worker < selection->beam->pool->count; worker++) {
        const CutCandidates *candidates = candidates_of(selection, worker);
        for (uint32_t value = 0; value < DIGITS; value++) {
            counts[value] += candidates->counts[value];
        }
    }
    cluster_reduce(selection->beam->cluster, counts, DIGITS, REDUCE_SUM);
    for (selection->chosen = 0; counts[selection->chosen] < keep; selection->chosen++) {
        keep -= counts[selection->chosen];
    }
    return keep;
}

bool beam_threshold(Beam *beam, const BeamNode *nodes, const uint8_t *tags, size_t count, uint64_t keep,
                    SortKey *threshold, Error *error) {
    Selection selection = {.beam = beam, .nodes = nodes, .tags = tags, .count = count};
    bool sound = beam_run(beam, list_candidates, &selection, count, error);
    while (sound && choose_digit(&selection)) {
        const size_t work = beam_count(beam) / 8; // these steps are that much lighter than the others
        sound = beam_run(beam, count_digits, &selection, work, error);
        keep = choose_value(&selection, keep);
        sound = sound && beam_run(beam, narrow_candidates, &selection, work, error);
    }
    *threshold = selection.threshold;
    return sound;
}

static bool drop_worse(void *context, Worker *worker) {
    const Selection selection = *(const Selection *)context;
    uint8_t *tags = children_tags(selection.beam);
    const size_t end = beam_share(selection.beam, selection.count, worker->number + 1);
    for (size_t at = beam_share(selection.beam, selection.count, worker->number); at < end; at += 64) {
        FOR_EACH_LANE(i, tags_to_read(selection.nodes, tags, at, end)) {
            const bool worse = order_before(selection.threshold, cut_order(&selection.nodes[at + i]));
            tags[at + i] = worse ? TAG_DEAD : tags[at + i];
        }
    }
    return true;
}

bool beam_cut(Beam *beam, uint64_t keep, Error *error) {
    Selection selection = {.beam = beam, .nodes = children_nodes(beam), .count = beam->children.count};
    beam->children.living = keep;
    return beam_threshold(beam, selection.nodes, children_tags(beam), selection.count, keep,
                          &selection.threshold, error) &&
           beam_run(beam, drop_worse, &selection, selection.count, error);
}
