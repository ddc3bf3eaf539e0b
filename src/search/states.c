#include "search/states.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

// A cursor claims room for at least this many of the longest records at a time, and wastes less than one of
// them.
enum { RECORDS_A_CLAIM = 32, LEAST_CLAIM = 16 << 10 };

static size_t claim_size(const States *states) {
    return MAX(RECORDS_A_CLAIM * states_longest_record(states->stride), LEAST_CLAIM);
}

bool states_create(States *states, uint32_t size, Error *error) {
    *states = (States){.size = size,
                       .columns = memory_new(size, sizeof *states->columns, error),
                       .column_of = memory_new(size, sizeof *states->column_of, error),
                       .plain = memory_new(size, 1, error),
                       .base = memory_new(size, 1, error),
                       .moved = memory_new(states_runs(size), sizeof *states->moved, error)};
    return states->columns && states->column_of && states->plain && states->base && states->moved;
}

void states_destroy(States *states) {
    free(states->columns);
    free(states->column_of);
    free(states->plain);
    free(states->base);
    free(states->moved);
    arena_free(&states->offsets);
    arena_free(&states->records);
    *states = (States){0};
}

static uint32_t count_rows(const uint64_t *row_set, uint32_t size) {
    uint32_t count = 0;
    for (uint32_t word = 0; word < size / 64; word++) {
        count += row_set[word] ? lanes_count(row_set[word]) : 0;
    }
    return count;
}

uint32_t states_stride(const uint64_t *row_set, uint32_t size) {
    return (count_rows(row_set, size) + KERNEL_TILE - 1) / KERNEL_TILE * KERNEL_TILE;
}

void states_shape(States *states, const uint8_t *base, const uint64_t *row_set) {
    memmove(states->base, base, states->size);
    // The last tile is filled up with rows that do not need it.
    uint32_t padding = states_stride(row_set, states->size) - count_rows(row_set, states->size);
    states->stride = 0;
    for (uint32_t word = 0; word < states->size / 64; word++) {
        uint64_t rows = row_set[word];
        for (; padding > 0 && ~rows; padding--) {
            rows |= rows + 1;
        }
        FOR_EACH_LANE(bit, rows) {
            const uint32_t row = word * 64 + bit;
            states->plain[states->stride] = states->base[row];
            states->column_of[row] = states->stride;
            states->columns[states->stride++] = row;
        }
    }
    memset(states->moved, 0, states_runs(states->stride) * sizeof *states->moved);
}

bool states_reserve(States *states, size_t count, uint32_t threads, size_t slack, Error *error) {
    const size_t longest = count * states_longest_record(states->stride);
    const size_t most = longest + longest / (RECORDS_A_CLAIM - 1) + threads * claim_size(states);
    atomic_store(&states->claimed, 0);
    return arena_fit(&states->offsets, count * sizeof(size_t), slack, error) &&
           arena_reserve(&states->records, most, slack, error);
}

bool states_grow(States *states, size_t count, Error *error) {
    const size_t most = atomic_load(&states->claimed) + claim_size(states);
    return arena_grow(&states->offsets, count * sizeof(size_t), error) &&
           arena_grow(&states->records, most, error);
}

void states_finish(States *states, size_t slack) {
    arena_settle(&states->records, atomic_load(&states->claimed), slack);
}

uint8_t *states_place(States *states, RecordCursor *cursor, size_t index) {
    if (cursor->end - cursor->at < states_longest_record(states->stride)) {
        cursor->at = atomic_fetch_add_explicit(&states->claimed, claim_size(states), memory_order_relaxed);
        cursor->end = cursor->at + claim_size(states);
    }
    ((size_t *)states->offsets.bytes)[index] = cursor->at;
    return (uint8_t *)states->records.bytes + cursor->at;
}

static TileSet tiles_of_run(uint32_t stride, uint32_t start) {
    return (TileSet)lanes_first(MIN(stride - start, RUN_BYTES) / KERNEL_TILE);
}

static TileSet read_tiles(const uint8_t **record) {
    TileSet tiles = 0;
    memcpy(&tiles, *record, sizeof tiles);
    *record += sizeof tiles;
    return tiles;
}

size_t states_encode(const States *states, const uint8_t *image, size_t gap, const TileSet *tiles,
                     uint8_t *record) {
    typedef uint64_t Halves __attribute__((vector_size(KERNEL_TILE)));
    const uint32_t stride = states->stride;
    const Tile *plain = (const Tile *)states->plain;
    uint8_t *end = record;
    for (uint32_t run = 0; run < states_runs(stride); run++, plain += RUN_TILES, image += RUN_TILES * gap) {
        uint8_t *head = end;
        TileSet kept = 0;
        end += sizeof kept;
        FOR_EACH_LANE(tile, tiles ? tiles[run] : tiles_of_run(stride, run * RUN_BYTES)) {
            const Tile bytes = *(const Tile *)(image + tile * gap);
            const Halves difference = (Halves)(bytes ^ plain[tile]);
            const uint32_t differs = (difference[0] | difference[1]) != 0;
            *(Tile *)end = bytes;
            end += (size_t)differs * KERNEL_TILE;
            kept |= differs << tile;
        }
        memcpy(head, &kept, sizeof kept);
    }
    return (size_t)(end - record);
}

size_t states_record_size(const States *states, const uint8_t *record) {
    const uint8_t *end = record;
    for (uint32_t run = 0; run < states_runs(states->stride); run++) {
        const TileSet tiles = read_tiles(&end);
        end += (size_t)lanes_count(tiles) * KERNEL_TILE;
    }
    return (size_t)(end - record);
}

// Writes the `wanted` tiles of a run, which must include the record's own, and returns the next run.
static const uint8_t *decode_run(const uint8_t *record, const Tile *plain, TileSet wanted, Tile *image) {
    const TileSet own = read_tiles(&record);
    FOR_EACH_LANE(tile, wanted) {
        const size_t has = own >> tile & 1;
        const Tile *const sources[] = {plain + tile, (const Tile *)record};
        image[tile] = *sources[has];
        record += has * KERNEL_TILE;
    }
    return record;
}

void states_decode(const States *states, size_t index, uint8_t *image) {
    const uint32_t stride = states->stride;
    const uint8_t *record = states_record(states, index);
    memcpy(image, states->plain, stride);
    for (uint32_t start = 0; start < stride; start += RUN_BYTES) {
        FOR_EACH_LANE(tile, read_tiles(&record)) {
            ((Tile *)(image + start))[tile] = *(const Tile *)record;
            record += KERNEL_TILE;
        }
    }
}

void states_load(const States *states, Batch *batch, const uint32_t *indexes, uint32_t count) {
    _Alignas(64) Tile runs[LANES_LIMIT][RUN_TILES + 4]; // the gap keeps them out of each other's cache sets
    const uint8_t *records[LANES_LIMIT];
    const uint8_t *images[LANES_LIMIT];
    const Batch target = *batch;
    uint32_t distinct = 0;
    for (uint32_t lane = 0; lane < target.lanes; lane++) {
        if (lane == 0 || (lane < count && indexes[lane] != indexes[lane - 1])) {
            records[distinct++] = states_record(states, indexes[lane]);
        }
        images[lane] = (const uint8_t *)runs[distinct - 1];
    }
    batch_reset(batch);
    for (uint32_t run = 0; run < states_runs(states->stride); run++) {
        const uint32_t *columns = states->columns + (size_t)run * RUN_BYTES;
        TileSet tiles = states->moved[run];
        for (uint32_t n = 0; n < distinct; n++) {
            tiles |= read_tiles(&(const uint8_t *){records[n]});
        }
        for (uint32_t n = 0; n < distinct; n++) {
            records[n] =
                decode_run(records[n], (const Tile *)states->plain + (size_t)run * RUN_TILES, tiles, runs[n]);
        }
        kernels_for(target.lanes)->tiles_to_rows(batch, columns, tiles, images);
    }
}

void states_vote(const States *states, size_t index, uint64_t *votes) {
    const uint8_t *record = states_record(states, index);
    for (uint32_t start = 0; start < states->stride; start += RUN_BYTES) {
        FOR_EACH_LANE(tile, read_tiles(&record)) {
            for (uint32_t c = start + tile * KERNEL_TILE; c < start + (tile + 1) * KERNEL_TILE; c++) {
                votes[c] += flags_of_lanes(*record++ ^ states->plain[c]);
            }
        }
    }
}

void states_settle(States *states, const uint64_t *votes, uint64_t voters) {
    for (uint32_t c = 0; c < states->stride; c++) {
        uint32_t flips = 0;
        for (uint32_t bit = 0; votes[c] != 0 && bit < 8; bit++) {
            flips |= (uint32_t)((votes[c] >> 8 * bit & 0xFF) > voters / 2) << bit;
        }
        states->base[states->columns[c]] = (uint8_t)(states->plain[c] ^ flips);
        states->moved[c / RUN_BYTES] |= (TileSet)(flips != 0) << c / KERNEL_TILE % RUN_TILES;
    }
}
