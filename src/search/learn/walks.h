// Random play from states in which the player has control: what the search for a position works on.
#pragma once

#include "search/learn/position.h"
#include "search/learn/series.h"

enum { WALK_FRAMES = 40, WALK_START_LIMIT = 32 };
enum { TILE = 8, SMALL_MOVE = 32 }; // in pixels

typedef struct {
    TrialRunner *runner;
    const uint8_t *starts[WALK_START_LIMIT]; // early to late
    uint32_t start_count;                    // 0 if the player never had control
    uint32_t waited;                         // frames before the first of them
    RowList live;                            // the memory that changes
    // Trials 2n and 2n + 1 have one start. They watch the live rows, then the scroll, then the sprites.
    TrialSeries series;

    Input tap;        // pressed now and then until there is control, to leave a menu; may be 0
    uint8_t *walkers; // states
    uint8_t *ends;    // room for two states for each
    uint32_t playing; // a bit for each walker that has had control
    uint32_t frames;  // that the walkers have played
} Walks;

bool walks_open(Walks *walks, TrialRunner *runner, const uint8_t *start, Input tap);
// Plays on until the player has had control for a while, and takes new starts, live rows and series from
// there. Gives up if there is no control by frame `patience`.
bool walks_take(Walks *walks, uint32_t patience);

// These rows, then those of the scroll and the sprites. The items are NULL on failure.
RowList walks_with_screen(const Walks *walks, RowList rows);

// The column of a sprite's first byte, in a series that watches the screen.
static inline uint32_t walks_sprite_column(const Walks *walks, const TrialSeries *series, uint32_t sprite) {
    const SpriteTable *table = &walks->runner->traits.sprites;
    return series->watched.count - (table->count - sprite) * table->size;
}

// Likewise for the scroll, which the machine must show.
static inline uint32_t walks_scroll_column(const Walks *walks, const TrialSeries *series, uint32_t axis) {
    return walks_sprite_column(walks, series, 0) - walks->runner->traits.scroll.count + axis;
}
