// The shot list: a line for each move, with a number for each parameter. A person with frame advance and a
// RAM watch can play it.
#pragma once

#include "search/moves/player.h"

enum { SHOT_LIST_FILE_LIMIT = 16 << 20 };

bool shot_list_write(const char *path, const Parameters *parameters, const Shot *shots, size_t count,
                     Error *error);

typedef struct {
    size_t moves;
    bool reached_goal;
} ShotListEnd;

// Reads the whole list, and then plays it. Appends the Inputs, those of the opening first. Errors name the
// line.
bool shot_list_play(const char *path, Player *player, Buffer *inputs, ShotListEnd *end, Error *error);
