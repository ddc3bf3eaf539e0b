// What differs from the panorama is a sprite. Under each candidate, the screenshots are shifted so that the
// player should stay in one cell; the candidate and the cell that most often hold a sprite win.
#include "report/placement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { CELL = 4, LEAST_SCREENSHOTS = 4, LEAST_TRAVEL = 24, AROUND = 2 };

// Of equally good candidates, the earlier wins.
static const double scales[] = {1,        1.0 / 16, 1.0 / 256,   1.0 / 2, 1.0 / 4, 1.0 / 8,
                                1.0 / 32, 1.0 / 64, 1.0 / 65536, 2,       8,       16};

typedef struct {
    const Screenshot *screenshots;
    size_t count;
    int32_t columns;
    int32_t rows;
    uint8_t *sprites; // for each screenshot, whether each cell holds one
    uint8_t *votes;
    const Screenshot *anchor; // the others are shifted onto this one, so the player must be in view there
} PlacementVotes;

static void find_sprites(const PlacementVotes *poll, const Panorama *panorama, size_t index) {
    const Screenshot *screenshot = &poll->screenshots[index];
    uint8_t *sprites = poll->sprites + index * (size_t)poll->columns * (size_t)poll->rows;
    for (int32_t y = 0; y < poll->rows * CELL; y++) {
        const uint32_t *scenery =
            panorama_line(panorama, (ReportPoint){screenshot->camera.x, screenshot->camera.y + y});
        const uint32_t *line = screenshot->picture.pixels + (size_t)y * screenshot->picture.width;
        for (int32_t x = 0; x < poll->columns * CELL; x++) {
            sprites[y / CELL * poll->columns + x / CELL] |= (scenery[x] & 0xFFFFFF) != line[x];
        }
    }
}

typedef struct {
    double x;
    double y;
} Point;

static Point on_screen(const Placement *candidate, const Screenshot *screenshot) {
    const ReportPoint camera = candidate->on_screen ? (ReportPoint){0} : screenshot->camera;
    return (Point){screenshot->player.x * candidate->scale_x - camera.x,
                   screenshot->player.y * candidate->scale_y - camera.y};
}

// Returns false for a candidate under which the player hardly moves: any blinking digit would do for that.
static bool cast_votes(const PlacementVotes *poll, const Placement *candidate, const Screenshot *anchor) {
    const size_t cells = (size_t)poll->columns * (size_t)poll->rows;
    const Point origin = on_screen(candidate, anchor);
    double travel = 0;
    memset(poll->votes, 0, cells);
    for (size_t i = 0; i < poll->count; i++) {
        const Screenshot *screenshot = &poll->screenshots[i];
        const Point point = on_screen(candidate, screenshot);
        const Point shift = {(point.x - origin.x) / CELL, (point.y - origin.y) / CELL};
        if (fabs(shift.x) >= poll->columns || fabs(shift.y) >= poll->rows) {
            continue;
        }
        travel += (double)place_distance(screenshot->player, anchor->player) * candidate->scale_x;
        const int32_t right = (int32_t)lround(shift.x);
        const int32_t down = (int32_t)lround(shift.y);
        for (int32_t row = MAX(-down, 0); row < MIN(poll->rows - down, poll->rows); row++) {
            const uint8_t *sprites = poll->sprites + i * cells + (row + down) * poll->columns;
            for (int32_t column = MAX(-right, 0); column < MIN(poll->columns - right, poll->columns);
                 column++) {
                poll->votes[row * poll->columns + column] += sprites[column + right];
            }
        }
    }
    return candidate->scale_x == 1 || travel >= (double)(LEAST_TRAVEL * poll->count);
}

// The votes around a cell, weighted so that the middle of a sprite has the most.
static int32_t weigh(const PlacementVotes *poll, int32_t column, int32_t row) {
    int32_t weight = 0;
    for (int32_t y = MAX(row - AROUND, 0); y <= MIN(row + AROUND, poll->rows - 1); y++) {
        for (int32_t x = MAX(column - AROUND, 0); x <= MIN(column + AROUND, poll->columns - 1); x++) {
            const int32_t votes = poll->votes[y * poll->columns + x];
            weight += votes * votes * (AROUND + 1 - abs(x - column)) * (AROUND + 1 - abs(y - row));
        }
    }
    return weight;
}

// Completes the candidate, and returns how well it does: 0 unless many screenshots bear it out. It need not
// be most, since a player who is hurt blinks.
static int32_t try_candidate(const PlacementVotes *poll, Placement *candidate) {
    const Screenshot *anchor = poll->anchor;
    if (!cast_votes(poll, candidate, anchor)) {
        return 0;
    }
    const Point origin = on_screen(candidate, anchor);
    int32_t best = 0;
    for (int32_t row = 0; row < poll->rows; row++) {
        for (int32_t column = 0; column < poll->columns; column++) {
            const size_t votes = poll->votes[row * poll->columns + column];
            const int32_t weight =
                votes >= LEAST_SCREENSHOTS && 5 * votes >= 2 * poll->count ? weigh(poll, column, row) : 0;
            if (weight > best) {
                best = weight;
                candidate->offset_x = (column + 0.5) * CELL - origin.x;
                candidate->offset_y = (row + 0.5) * CELL - origin.y;
            }
        }
    }
    return best;
}

static Placement choose_placement(const PlacementVotes *poll) {
    Placement winner = {0};
    int32_t best = 0;
    for (size_t i = 0; i < 4 * COUNT_OF(scales); i++) {
        const double scale = scales[i / 2 % COUNT_OF(scales)];
        Placement candidate = {scale, i < 2 * COUNT_OF(scales) ? scale : -scale, .on_screen = i % 2,
                               .found = true};
        const int32_t weight = try_candidate(poll, &candidate);
        if (weight > best + best / 8) {
            best = weight;
            winner = candidate;
        }
    }
    return winner;
}

bool placement_find(const Panorama *panorama, const Screenshot *screenshots, size_t count,
                    Placement *placement, Error *error) {
    *placement = (Placement){0};
    if (count < LEAST_SCREENSHOTS) {
        return true;
    }
    PlacementVotes poll = {screenshots, count, (int32_t)screenshots->picture.width / CELL,
                           .rows = (int32_t)screenshots->picture.height / CELL};
    const size_t cells = (size_t)poll.columns * (size_t)poll.rows;
    poll.sprites = memory_new(count + 1, cells, error);
    if (!poll.sprites) {
        return false;
    }
    poll.votes = poll.sprites + count * cells;
    for (size_t i = 0; i < count; i++) {
        find_sprites(&poll, panorama, i);
    }
    for (size_t third = 1; third <= 2 && !placement->found; third++) {
        poll.anchor = &screenshots[count * third / 3];
        *placement = choose_placement(&poll);
    }
    free(poll.sprites);
    return true;
}
