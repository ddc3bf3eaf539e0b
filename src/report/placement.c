// What differs from the panorama is a sprite. Under each reading, the glimpses are shifted so that the player
// should stay in one cell; the reading and the cell that most often hold a sprite win.
#include "report/placement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { CELL = 4, LEAST_GLIMPSES = 4, LEAST_TRAVEL = 24, AROUND = 2 };

// Of equally good readings, the earlier wins.
static const double scales[] = {1,        1.0 / 16, 1.0 / 256,   1.0 / 2, 1.0 / 4, 1.0 / 8,
                                1.0 / 32, 1.0 / 64, 1.0 / 65536, 2,       8,       16};

typedef struct {
    const Glimpse *glimpses;
    size_t count;
    int32_t columns;
    int32_t rows;
    uint8_t *sprites; // for each glimpse, whether each cell holds one
    uint8_t *votes;
    const Glimpse *anchor; // the others are shifted onto this one, so the player must be in view there
} Ballot;

static void find_sprites(const Ballot *ballot, const Panorama *panorama, size_t index) {
    const Glimpse *glimpse = &ballot->glimpses[index];
    uint8_t *sprites = ballot->sprites + index * (size_t)ballot->columns * (size_t)ballot->rows;
    for (int32_t y = 0; y < ballot->rows * CELL; y++) {
        const uint32_t *scenery = panorama_line(panorama, (Place){glimpse->camera.x, glimpse->camera.y + y});
        const uint32_t *line = glimpse->picture.pixels + (size_t)y * glimpse->picture.width;
        for (int32_t x = 0; x < ballot->columns * CELL; x++) {
            sprites[y / CELL * ballot->columns + x / CELL] |= (scenery[x] & 0xFFFFFF) != line[x];
        }
    }
}

typedef struct {
    double x;
    double y;
} Point;

static Point on_screen(const Placement *reading, const Glimpse *glimpse) {
    const Place camera = reading->on_screen ? (Place){0} : glimpse->camera;
    return (Point){glimpse->player.x * reading->scale_x - camera.x,
                   glimpse->player.y * reading->scale_y - camera.y};
}

// Returns false for a reading under which the player hardly moves: any blinking digit would do for that.
static bool cast_votes(const Ballot *ballot, const Placement *reading, const Glimpse *anchor) {
    const size_t cells = (size_t)ballot->columns * (size_t)ballot->rows;
    const Point origin = on_screen(reading, anchor);
    double travel = 0;
    memset(ballot->votes, 0, cells);
    for (size_t i = 0; i < ballot->count; i++) {
        const Glimpse *glimpse = &ballot->glimpses[i];
        const Point point = on_screen(reading, glimpse);
        const Point shift = {(point.x - origin.x) / CELL, (point.y - origin.y) / CELL};
        if (fabs(shift.x) >= ballot->columns || fabs(shift.y) >= ballot->rows) {
            continue;
        }
        travel += (double)place_distance(glimpse->player, anchor->player) * reading->scale_x;
        const int32_t right = (int32_t)lround(shift.x);
        const int32_t down = (int32_t)lround(shift.y);
        for (int32_t row = MAX(-down, 0); row < MIN(ballot->rows - down, ballot->rows); row++) {
            const uint8_t *sprites = ballot->sprites + i * cells + (row + down) * ballot->columns;
            for (int32_t column = MAX(-right, 0); column < MIN(ballot->columns - right, ballot->columns);
                 column++) {
                ballot->votes[row * ballot->columns + column] += sprites[column + right];
            }
        }
    }
    return reading->scale_x == 1 || travel >= (double)(LEAST_TRAVEL * ballot->count);
}

// The votes around a cell, weighted so that the middle of a sprite has the most.
static int32_t weigh(const Ballot *ballot, int32_t column, int32_t row) {
    int32_t weight = 0;
    for (int32_t y = MAX(row - AROUND, 0); y <= MIN(row + AROUND, ballot->rows - 1); y++) {
        for (int32_t x = MAX(column - AROUND, 0); x <= MIN(column + AROUND, ballot->columns - 1); x++) {
            const int32_t votes = ballot->votes[y * ballot->columns + x];
            weight += votes * votes * (AROUND + 1 - abs(x - column)) * (AROUND + 1 - abs(y - row));
        }
    }
    return weight;
}

// Completes the reading, and returns how well it does: 0 unless many glimpses bear it out. It need not be
// most, since a player who is hurt blinks.
static int32_t try_reading(const Ballot *ballot, Placement *reading) {
    const Glimpse *anchor = ballot->anchor;
    if (!cast_votes(ballot, reading, anchor)) {
        return 0;
    }
    const Point origin = on_screen(reading, anchor);
    int32_t best = 0;
    for (int32_t row = 0; row < ballot->rows; row++) {
        for (int32_t column = 0; column < ballot->columns; column++) {
            const size_t votes = ballot->votes[row * ballot->columns + column];
            const int32_t weight =
                votes >= LEAST_GLIMPSES && 5 * votes >= 2 * ballot->count ? weigh(ballot, column, row) : 0;
            if (weight > best) {
                best = weight;
                reading->offset_x = (column + 0.5) * CELL - origin.x;
                reading->offset_y = (row + 0.5) * CELL - origin.y;
            }
        }
    }
    return best;
}

static Placement elect(const Ballot *ballot) {
    Placement winner = {0};
    int32_t best = 0;
    for (size_t i = 0; i < 4 * COUNT_OF(scales); i++) {
        const double scale = scales[i / 2 % COUNT_OF(scales)];
        Placement reading = {scale, i < 2 * COUNT_OF(scales) ? scale : -scale, .on_screen = i % 2,
                             .found = true};
        const int32_t weight = try_reading(ballot, &reading);
        if (weight > best + best / 8) {
            best = weight;
            winner = reading;
        }
    }
    return winner;
}

bool placement_find(const Panorama *panorama, const Glimpse *glimpses, size_t count, Placement *placement,
                    Error *error) {
    *placement = (Placement){0};
    if (count < LEAST_GLIMPSES) {
        return true;
    }
    Ballot ballot = {glimpses, count, (int32_t)glimpses->picture.width / CELL,
                     .rows = (int32_t)glimpses->picture.height / CELL};
    const size_t cells = (size_t)ballot.columns * (size_t)ballot.rows;
    ballot.sprites = memory_new(count + 1, cells, error);
    if (!ballot.sprites) {
        return false;
    }
    ballot.votes = ballot.sprites + count * cells;
    for (size_t i = 0; i < count; i++) {
        find_sprites(&ballot, panorama, i);
    }
    for (size_t third = 1; third <= 2 && !placement->found; third++) {
        ballot.anchor = &glimpses[count * third / 3];
        *placement = elect(&ballot);
    }
    free(ballot.sprites);
    return true;
}
