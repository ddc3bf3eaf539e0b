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
    Order orders[];
} Pile;

typedef struct {
    Beam *beam;
    const Node *nodes;
    const uint8_t *tags;
    size_t count;
    Digit digit;
    uint32_t chosen;
    Order threshold;
} Selection;

static Pile *pile_of(const Selection *selection, uint32_t worker) {
    return selection->beam->locals[worker].scratch.bytes;
}

static void survey(Pile *pile, size_t count) {
    Order ones = {0};
    Order zeros = {0};
    for (size_t i = 0; i < count; i++) {
        ones = (Order){ones.high | pile->orders[i].high, ones.low | pile->orders[i].low};
        zeros = (Order){zeros.high | ~pile->orders[i].high, zeros.low | ~pile->orders[i].low};
    }
    memcpy(pile->bits, (uint64_t[]){ones.high, ones.low, zeros.high, zeros.low}, sizeof pile->bits);
}

static bool fill_pile(void *context, Worker *worker) {
    const Selection *selection = context;
    const size_t first = beam_share(selection->beam, selection->count, worker->number);
    const size_t end = beam_share(selection->beam, selection->count, worker->number + 1);
    if (!beam_scratch(selection->beam, worker, sizeof(Pile) + (end - first) * sizeof(Order))) {
        return false;
    }
    Pile *pile = pile_of(selection, worker->number);
    size_t count = 0;
    for (size_t at = first; at < end; at += 64) {
        FOR_EACH_LANE(i, selection->tags ? tags_to_read(selection->nodes, selection->tags, at, end)
                                         : tags_present(at, end)) {
            pile->orders[count++] = cut_order(&selection->nodes[at + i]);
        }
    }
    selection->beam->locals[worker->number].count = count;
    survey(pile, count);
    return true;
}

static bool count_digits(void *context, Worker *worker) {
    const Selection *selection = context;
    Pile *pile = pile_of(selection, worker->number);
    const Digit digit = selection->digit;
    memset(pile->counts, 0, sizeof pile->counts);
    for (size_t i = selection->beam->locals[worker->number].count; i-- > 0;) {
        pile->counts[digit_of(digit, pile->orders[i])]++;
    }
    return true;
}

static bool sift_pile(void *context, Worker *worker) {
    const Selection selection = *(const Selection *)context;
    WorkerState *local = &selection.beam->locals[worker->number];
    Pile *pile = local->scratch.bytes;
    const size_t count = local->count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const Order order = pile->orders[i];
        pile->orders[kept] = order;
        kept += digit_of(selection.digit, order) == selection.chosen;
    }
    local->count = kept;
    survey(pile, kept);
    return true;
}

// Sets the digit to look at next. If the piles are all alike, sets the threshold instead and returns false.
static bool choose_digit(Selection *selection) {
    uint64_t bits[4] = {0};
    for (uint32_t worker = 0; worker < selection->beam->pool->count; worker++) {
        for (size_t i = 0; i < COUNT_OF(bits); i++) {
            bits[i] |= pile_of(selection, worker)->bits[i];
        }
    }
    cluster_reduce(selection->beam->cluster, bits, COUNT_OF(bits), REDUCE_OR);
    const Order differing = {bits[0] & bits[2], bits[1] & bits[3]};
    selection->threshold = (Order){bits[0], bits[1]};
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
        const Pile *pile = pile_of(selection, worker);
        for (uint32_t value = 0; value < DIGITS; value++) {
            counts[value] += pile->counts[value];
        }
    }
    cluster_reduce(selection->beam->cluster, counts, DIGITS, REDUCE_SUM);
    for (selection->chosen = 0; counts[selection->chosen] < keep; selection->chosen++) {
        keep -= counts[selection->chosen];
    }
    return keep;
}

bool beam_threshold(Beam *beam, const Node *nodes, const uint8_t *tags, size_t count, uint64_t keep,
                    Order *threshold, Error *error) {
    Selection selection = {.beam = beam, .nodes = nodes, .tags = tags, .count = count};
    bool sound = beam_run(beam, fill_pile, &selection, count, error);
    while (sound && choose_digit(&selection)) {
        const size_t work = beam_count(beam) / 8; // these steps are that much lighter than the others
        sound = beam_run(beam, count_digits, &selection, work, error);
        keep = choose_value(&selection, keep);
        sound = sound && beam_run(beam, sift_pile, &selection, work, error);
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
