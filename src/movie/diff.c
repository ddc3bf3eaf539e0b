// A hold is one input for some frames. The movies are lined up where many holds in a row are the same, and
// what lies between such places is lined up again by fewer. A few holds alone would often match by chance.
#include "movie/diff.h"

#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"

static const size_t anchor_lengths[] = {16, 3};

typedef struct {
    Input input;
    uint64_t frames;
} Hold;

typedef struct {
    const Input *inputs;
    Hold *holds;
    size_t *starts; // the first frame of each hold, and then the movie's length
    size_t count;
} Side;

// `length` holds of the second movie, from `at` on.
typedef struct {
    uint64_t hash;
    size_t at;
} Anchor;

typedef struct {
    Anchor *items; // sorted
    size_t count;
    size_t length;
} Anchors;

// In holds.
typedef struct {
    size_t a, b;
} Place;

static bool find_holds(const Movie *movie, Side *side, Error *error) {
    size_t count = 0;
    for (size_t frame = 0; frame < movie->frames; frame++) {
        count += frame == 0 || movie->inputs[frame] != movie->inputs[frame - 1];
    }
    *side = (Side){movie->inputs, memory_new(count, sizeof(Hold), error),
                   memory_new(count + 1, sizeof(size_t), error), 0};
    if (!side->holds || !side->starts) {
        return false;
    }
    for (size_t frame = 0; frame < movie->frames; frame++) {
        side->count += frame == 0 || movie->inputs[frame] != movie->inputs[frame - 1];
        side->holds[side->count - 1].input = movie->inputs[frame];
        side->holds[side->count - 1].frames++;
        side->starts[side->count] = frame + 1;
    }
    return true;
}

static uint64_t hash_holds(const Side *side, size_t at, size_t length) {
    return XXH3_64bits(side->holds + at, length * sizeof(Hold));
}

static int compare_anchors(const void *first, const void *second) {
    const Anchor *a = first;
    const Anchor *b = second;
    return a->hash != b->hash ? (a->hash > b->hash) - (a->hash < b->hash) : (a->at > b->at) - (a->at < b->at);
}

static bool list_anchors(const Side *side, Anchors *anchors, Error *error) {
    anchors->count = side->count + 1 - MIN(anchors->length, side->count + 1);
    anchors->items = memory_new(anchors->count, sizeof(Anchor), error);
    if (!anchors->items) {
        return false;
    }
    for (size_t at = 0; at < anchors->count; at++) {
        anchors->items[at] = (Anchor){hash_holds(side, at, anchors->length), at};
    }
    qsort(anchors->items, anchors->count, sizeof(Anchor), compare_anchors);
    return true;
}

// The first with that hash from that hold on; NULL if there is none.
static const Anchor *find_anchor(const Anchors *anchors, Anchor wanted) {
    size_t low = 0;
    for (size_t high = anchors->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (compare_anchors(&anchors->items[middle], &wanted) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < anchors->count && anchors->items[low].hash == wanted.hash ? &anchors->items[low] : NULL;
}

static bool same_hold(const Side *sides, Place place) {
    const Hold *a = &sides[0].holds[place.a];
    const Hold *b = &sides[1].holds[place.b];
    return a->input == b->input && a->frames == b->frames;
}

// The place that skips the fewest holds; `end` if there is none.
static Place nearest_match(const Side *sides, const Anchors *anchors, Place from, Place end) {
    Place best = end;
    for (size_t a = from.a; a + anchors->length <= end.a && a + from.b < best.a + best.b; a++) {
        const Anchor *found =
            find_anchor(anchors, (Anchor){hash_holds(&sides[0], a, anchors->length), from.b});
        if (found && found->at + anchors->length <= end.b && a + found->at < best.a + best.b &&
            same_hold(sides, (Place){a, found->at})) {
            best = (Place){a, found->at};
        }
    }
    return best;
}

static bool add_change(MovieDiff *diff, MovieChange change, Error *error) {
    if (!memory_reserve(&diff->changes, &diff->capacity, diff->count + 1, sizeof change, error)) {
        return false;
    }
    diff->changes[diff->count++] = change;
    return true;
}

// Splits a change, in holds, into smaller ones.
static bool refine(const Side *sides, const Anchors *anchors, MovieChange change, MovieDiff *finer,
                   Error *error) {
    Place from = {change.a.first, change.b.first};
    Place end = {from.a + change.a.count, from.b + change.b.count};
    for (;;) {
        while (from.a < end.a && from.b < end.b && same_hold(sides, from)) {
            from = (Place){from.a + 1, from.b + 1};
        }
        if (from.a == end.a && from.b == end.b) {
            return true;
        }
        const Place match = nearest_match(sides, anchors, from, end);
        Place stop = match;
        while (stop.a > from.a && stop.b > from.b && same_hold(sides, (Place){stop.a - 1, stop.b - 1})) {
            stop = (Place){stop.a - 1, stop.b - 1};
        }
        if (!add_change(finer, (MovieChange){{from.a, stop.a - from.a}, {from.b, stop.b - from.b}}, error)) {
            return false;
        }
        from = match;
    }
}

static bool refine_all(const Side *sides, size_t anchor_length, MovieDiff *diff, Error *error) {
    Anchors anchors = {.length = anchor_length};
    MovieDiff finer = {0};
    bool refined = list_anchors(&sides[1], &anchors, error);
    for (size_t i = 0; refined && i < diff->count; i++) {
        refined = refine(sides, &anchors, diff->changes[i], &finer, error);
    }
    free(anchors.items);
    free(diff->changes);
    *diff = finer;
    return refined;
}

static FrameRange frames_of(const Side *side, FrameRange holds) {
    const size_t first = side->starts[holds.first];
    return (FrameRange){first, side->starts[holds.first + holds.count] - first};
}

// Leaves out the frames at both ends that are the same.
static MovieChange in_frames(const Side *sides, MovieChange holds) {
    FrameRange a = frames_of(&sides[0], holds.a);
    FrameRange b = frames_of(&sides[1], holds.b);
    for (; a.count > 0 && b.count > 0 && sides[0].inputs[a.first] == sides[1].inputs[b.first];
         a.count--, b.count--) {
        a.first++;
        b.first++;
    }
    while (a.count > 0 && b.count > 0 &&
           sides[0].inputs[a.first + a.count - 1] == sides[1].inputs[b.first + b.count - 1]) {
        a.count--;
        b.count--;
    }
    return (MovieChange){a, b};
}

bool movie_diff(const Movie *a, const Movie *b, MovieDiff *diff, Error *error) {
    Side sides[2] = {{0}};
    bool done = find_holds(a, &sides[0], error) && find_holds(b, &sides[1], error) &&
                add_change(diff, (MovieChange){{0, sides[0].count}, {0, sides[1].count}}, error);
    for (size_t i = 0; done && i < COUNT_OF(anchor_lengths); i++) {
        done = refine_all(sides, anchor_lengths[i], diff, error);
    }
    for (size_t i = 0; done && i < diff->count; i++) {
        diff->changes[i] = in_frames(sides, diff->changes[i]);
    }
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        free(sides[i].holds);
        free(sides[i].starts);
    }
    return done;
}
