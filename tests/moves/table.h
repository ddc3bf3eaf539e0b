// The built-in pool game under the shipped Lunar Ball profile, and a slow, plain way to play it.
#pragma once

#include "search/moves/player.h"
#include "support/expect.h"

#define COARSE "aim.stride, force.stride, aim.pre_stride, force.pre_stride = 3, 30, 64, 80 "

enum { START_FRAMES = 10 };

// Writes the demo files, start.fm2, and the profile. `edits` is Lua that may change the profile `p`, its
// moves `m`, and their parameters `aim` and `force`. The beam is one wide unless they say otherwise.
void write_lunar_profile(const char *path, const char *edits);

// Writes NAME.lua with these edits, and searches into NAME.fm2.
json_t *search(const char *name, const char *edits, const char *options);
// These take the names of movies without ".fm2".
void assert_same_inputs(const char *first, const char *second);
int64_t watch(const char *movie, const char *expression);

typedef struct {
    Profile *profile;
    Game *game;
    Workspace workspace;
    SearchTask task;
    MovePlayer player;
} Table;

// Zero in the options means one thread and the usual memory.
void table_open(Table *table, const char *edits, SearchOptions options);
void table_close(Table *table);

typedef struct {
    bool blundered;
    uint32_t frames;
    int32_t pocketed;
    int32_t prospects;
} PlainShot;

// Plays a shot on a one-lane machine as the published description says, sharing no code with the search.
PlainShot play_plainly(Machine *machine, const uint8_t *start, int angle, int power);
