// Packing, hashing and sorting, at every lane width, against plain bytes.
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "machine/machine.h"
#include "search/beam/order.h"
#include "search/key.h"
#include "search/seen.h"
#include "search/transpose.h"
#include "support/support.h"

enum { SIZE = 576, STACK = 0x100, POINTER = 3, HIDDEN = 40 };

static const uint32_t widths[] = {1, 16, 32, 64};

typedef struct {
    Batch batch;
    Changes changes;
    uint8_t base[SIZE];
    uint8_t states[LANES_LIMIT][SIZE];
    LaneSet active;
} Twins;

// Some rows differ from the base in all lanes alike, and some in a few lanes.
static void make_twins(Twins *twins, uint32_t lanes, Random *random) {
    Error error;
    assert_ok(batch_create(&twins->batch, lanes, SIZE, &error), error);
    assert_ok(changes_create(&twins->changes, SIZE, &error), error);
    for (uint32_t row = 0; row < SIZE; row++) {
        const uint32_t kind = random_below(random, 12);
        twins->base[row] = (uint8_t)random_next(random);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            const bool own = kind == 0 && random_below(random, 8) == 0;
            twins->states[lane][row] =
                (uint8_t)(own ? random_below(random, 256) : twins->base[row] + (kind == 1 ? 1U : 0));
        }
    }
    batch_fill(&twins->batch, twins->base);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        batch_put(&twins->batch, lane, twins->states[lane]);
    }
    twins->active = (random_next(random) | 1) & lanes_first(lanes);
    changes_find(&twins->changes, &twins->batch, twins->active);
}

static void free_twins(Twins *twins) {
    batch_destroy(&twins->batch);
    changes_destroy(&twins->changes);
}

// Lets the last `voters` of the states move the base.
static void settle(States *states, uint32_t count, uint32_t voters) {
    Error error;
    uint64_t *votes = memory_new(states->stride, sizeof *votes, &error);
    assert_present(votes);
    for (uint32_t i = count - voters; i < count; i++) {
        states_vote(states, i, votes);
    }
    states_settle(states, votes, voters);
    free(votes);
}

static void pack(Twins *twins, States *states, bool by_delta) {
    Error error;
    uint64_t rows[SIZE / 64] = {0};
    Arena scratch = {0};
    RecordCursor cursor = {0};
    uint32_t count = 0;
    changes_add_rows(&twins->changes, rows);
    states_shape(states, twins->base, rows);
    assert_ok(states_reserve(states, lanes_count(twins->active), 1, 0, &error), error);
    assert_ok(arena_fit(&scratch, transposer_footprint(states, twins->batch.lanes), 0, &error), error);
    const Transposer transposer = transposer_place(states, twins->batch.lanes, scratch.bytes);
    Delta *delta = memory_new(1, delta_size(&twins->changes, twins->batch.lanes), &error);
    assert_present(delta);
    delta_write(delta, &twins->changes, &twins->batch);
    if (by_delta) {
        transpose_delta(&transposer, delta, twins->active);
    } else {
        transpose_batch(&transposer, &twins->batch, twins->active);
    }
    FOR_EACH_LANE(lane, twins->active) {
        cursor_advance(&cursor, transposer_encode(&transposer, lane, states_place(states, &cursor, count++)));
    }
    states_finish(states, 0);
    settle(states, count, MIN(count, 2));
    free(delta);
    arena_free(&scratch);
}

enum { WIDE_ROWS = 1600, WIDE_MASK_BYTES = 4 * sizeof(TileSet) };

// Every row is a column.
static void shape_wide(States *states, uint8_t *base, Random *random) {
    Error error;
    uint64_t rows[WIDE_ROWS / 64];
    memset(rows, 0xFF, sizeof rows);
    for (size_t i = 0; i < WIDE_ROWS; i++) {
        base[i] = (uint8_t)random_next(random);
    }
    assert_ok(states_create(states, WIDE_ROWS, &error), error);
    states_shape(states, base, rows);
}

static size_t append(States *states, RecordCursor *cursor, size_t index, const uint8_t *image) {
    Error error;
    assert_ok(states_grow(states, index + 1, &error), error);
    const size_t size = states_encode(states, image, KERNEL_TILE, NULL, states_place(states, cursor, index));
    cursor_advance(cursor, size);
    return size;
}

static void a_record_holds_just_the_tiles_that_differ(void **state) {
    (void)state;
    enum { COUNT = 1000 };
    static uint8_t spreads[COUNT][WIDE_ROWS];
    Random random = {2};
    States states;
    RecordCursor cursor = {0};
    uint8_t base[WIDE_ROWS];
    shape_wide(&states, base, &random);
    for (uint32_t i = 0; i < COUNT; i++) {
        size_t size = WIDE_MASK_BYTES;
        memcpy(spreads[i], base, WIDE_ROWS);
        for (size_t at = 0; at < WIDE_ROWS; at += KERNEL_TILE) {
            if (random_below(&random, 100) < i % 101) {
                spreads[i][at + random_below(&random, KERNEL_TILE)]++;
                size += KERNEL_TILE;
            }
        }
        assert_true(size <= states_longest_record(states.stride));
        assert_int_equal(append(&states, &cursor, i, spreads[i]), size);
        assert_int_equal(states_record_size(&states, states_record(&states, i)), size);
    }
    for (uint32_t i = 0; i < COUNT; i++) {
        uint8_t back[WIDE_ROWS];
        states_decode(&states, i, back);
        assert_memory_equal(back, spreads[i], WIDE_ROWS);
    }
    states_destroy(&states);
}

static void the_base_follows_most_states_and_all_still_load(void **state) {
    (void)state;
    enum { COUNT = 7, ODD = 3 };
    Error error;
    Random random = {3};
    States states;
    Batch batch;
    RecordCursor cursor = {0};
    uint8_t base[WIDE_ROWS];
    uint8_t spreads[COUNT][WIDE_ROWS];
    shape_wide(&states, base, &random);
    for (size_t row = 0; row < WIDE_ROWS; row++) {
        const uint8_t usual = row % 100 < 50 ? (uint8_t)random_next(&random) : base[row];
        for (size_t i = 0; i < COUNT; i++) {
            spreads[i][row] = i >= ODD ? usual : i == 0 ? base[row] : (uint8_t)random_next(&random);
        }
    }
    for (size_t i = 0; i < COUNT; i++) {
        append(&states, &cursor, i, spreads[i]);
    }
    settle(&states, COUNT, COUNT);
    assert_memory_equal(states.base, spreads[ODD], WIDE_ROWS);
    assert_ok(batch_create(&batch, 16, WIDE_ROWS, &error), error);
    batch_fill(&batch, states.base);
    for (uint32_t i = 0; i < COUNT; i++) {
        states_load(&states, &batch, &i, 1);
        batch_get(&batch, 0, base);
        assert_memory_equal(base, spreads[i], WIDE_ROWS);
    }
    batch_destroy(&batch);
    states_destroy(&states);
}

static void states_come_back_as_they_went_in_at_any_width(void **state) {
    (void)state;
    Random random = {1};
    for (uint32_t round = 0; round < 64; round++) {
        Error error;
        Twins twins;
        Twins other; // its batch is dirty, and perhaps of another width
        States states;
        make_twins(&twins, widths[round % 4], &random);
        make_twins(&other, widths[round / 4 % 4], &random);
        assert_ok(states_create(&states, SIZE, &error), error);
        pack(&twins, &states, round / 16 % 2);
        batch_fill(&other.batch, states.base);
        batch_put(&other.batch, 0, other.states[0]);
        uint32_t index = 0;
        FOR_EACH_LANE(lane, twins.active) {
            uint32_t indexes[LANES_LIMIT] = {0};
            uint8_t loaded[SIZE];
            const uint32_t target = random_below(&random, other.batch.lanes);
            indexes[target] = index++;
            states_load(&states, &other.batch, indexes, target + 1);
            batch_get(&other.batch, target, loaded);
            assert_memory_equal(loaded, twins.states[lane], SIZE);
        }
        states_destroy(&states);
        free_twins(&twins);
        free_twins(&other);
    }
}

static void a_delta_is_dealt_to_any_lanes_at_any_width(void **state) {
    (void)state;
    Random random = {4};
    for (uint32_t round = 0; round < 64; round++) {
        Error error;
        Twins twins;
        const uint32_t lanes = widths[round % 4];
        make_twins(&twins, lanes, &random);
        changes_find(&twins.changes, &twins.batch, lanes_first(lanes));
        Delta *delta = memory_new(1, delta_size(&twins.changes, lanes), &error);
        assert_present(delta);
        delta_write(delta, &twins.changes, &twins.batch);
        uint32_t sources[LANES_LIMIT];
        uint32_t source = random_below(&random, lanes) * (round / 4 % 2);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            sources[lane] = source = MIN(source, lanes - 1);
            source += random_below(&random, 1 + round / 8) * random_below(&random, 2);
        }
        uint8_t bytes[SIZE] = {0};
        batch_put(&twins.batch, 0, bytes);
        delta_copy_lanes(delta, sources, &twins.batch);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            batch_get(&twins.batch, lane, bytes);
            assert_memory_equal(bytes, twins.states[sources[lane]], SIZE);
        }
        free(delta);
        free_twins(&twins);
    }
}

static Keyer *open_keyer(uint8_t *roles) {
    Error error;
    memset(roles, ROLE_MEMORY, SIZE);
    memset(roles + STACK, ROLE_STACK, 256);
    roles[POINTER] = roles[HIDDEN] = ROLE_HIDDEN;
    Keyer *keyer = keyer_open(roles, SIZE, POINTER, &error);
    assert_ok(keyer, error);
    return keyer;
}

// With the state as its own base, in one lane.
static uint64_t key_of(Keyer *keyer, const uint8_t *state) {
    Error error;
    Batch batch;
    uint64_t keys[LANES_LIMIT];
    assert_ok(batch_create(&batch, 1, SIZE, &error), error);
    batch_fill(&batch, state);
    keyer_rebase(keyer, state);
    keyer_hash(keyer, &batch, &(Changes){0}, 1, keys);
    batch_destroy(&batch);
    return keys[0];
}

static void a_key_does_not_depend_on_base_or_width(void **state) {
    (void)state;
    Random random = {2};
    uint8_t roles[SIZE];
    Keyer *keyer = open_keyer(roles);
    for (uint32_t round = 0; round < 32; round++) {
        Twins twins;
        uint64_t keys[LANES_LIMIT];
        make_twins(&twins, widths[round % 4], &random);
        keyer_rebase(keyer, twins.base);
        keyer_hash(keyer, &twins.batch, &twins.changes, twins.active, keys);
        FOR_EACH_LANE(lane, twins.active) {
            assert_int_equal(keys[lane], key_of(keyer, twins.states[lane]));
        }
        free_twins(&twins);
    }
    keyer_close(keyer);
}

static void every_live_bit_and_no_other_changes_the_key(void **state) {
    (void)state;
    Error error;
    uint8_t roles[SIZE];
    uint8_t bytes[SIZE] = {[POINTER] = 0xF0};
    Keyer *keyer = open_keyer(roles);
    Seen seen = {0};
    uint64_t live = 1;
    assert_ok(seen_add(&seen, key_of(keyer, bytes), &error), error);
    for (uint32_t bit = 8 * (POINTER + 1); bit < 8 * SIZE; bit++) {
        const uint32_t row = bit / 8;
        const bool dead = row == HIDDEN || (row >= STACK && row <= STACK + 0xF0);
        bytes[row] = (uint8_t)(1U << bit % 8);
        assert_int_equal(seen_has(&seen, key_of(keyer, bytes)), dead);
        assert_ok(seen_add(&seen, key_of(keyer, bytes), &error), error);
        bytes[row] = 0;
        live += !dead;
    }
    assert_int_equal(seen_count(&seen), live);
    seen_clear(&seen);
    keyer_close(keyer);
}

static void the_seen_set_keeps_its_keys_as_it_grows(void **state) {
    (void)state;
    enum { KEYS = 400000 };
    Error error;
    Seen seen = {0};
    for (uint64_t i = 1; i <= KEYS; i++) {
        assert_ok(seen_add(&seen, random_mix(2 * i), &error), error);
    }
    for (uint64_t i = 1; i <= 2 * KEYS; i++) {
        assert_int_equal(seen_has(&seen, random_mix(i)), i % 2 == 0);
    }
    seen_clear(&seen);
}

static int compare_entries(const void *a, const void *b) {
    const SortKey left = ((const SortEntry *)a)->order;
    const SortKey right = ((const SortEntry *)b)->order;
    return order_before(right, left) - order_before(left, right);
}

static void entries_sort_as_qsort_does(void **state) {
    (void)state;
    enum { MOST = 3000 };
    static SortEntry entries[3][MOST];
    Random random = {3};
    for (uint32_t round = 0; round < 100; round++) {
        const size_t count = random_below(&random, round % 2 ? MOST : 40);
        const SortKey mask = {random_next(&random) << round % 64, random_next(&random) >> round / 2};
        for (size_t i = 0; i < count; i++) {
            entries[0][i] =
                (SortEntry){.order = {random_next(&random) & mask.high, random_next(&random) & mask.low}};
            entries[1][i] = entries[0][i];
        }
        entries_sort(entries[0], entries[2], count);
        qsort(entries[1], count, sizeof(SortEntry), compare_entries);
        assert_memory_equal(entries[0], entries[1], count * sizeof(SortEntry));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_holds_just_the_tiles_that_differ),
        cmocka_unit_test(the_base_follows_most_states_and_all_still_load),
        cmocka_unit_test(states_come_back_as_they_went_in_at_any_width),
        cmocka_unit_test(a_delta_is_dealt_to_any_lanes_at_any_width),
        cmocka_unit_test(a_key_does_not_depend_on_base_or_width),
        cmocka_unit_test(every_live_bit_and_no_other_changes_the_key),
        cmocka_unit_test(the_seen_set_keeps_its_keys_as_it_grows),
        cmocka_unit_test(entries_sort_as_qsort_does),
    };
    return RUN_TESTS(tests);
}
