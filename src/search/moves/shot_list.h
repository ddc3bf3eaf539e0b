// The shot list: a line for each move, with a number for each parameter. A person with frame advance and a
// RAM watch can play it.
#pragma once

#include "search/moves/shot.h"
#include "search/task.h"

enum { SHOT_LIST_FILE_LIMIT = 16 << 20 };

void shot_list_format(const ShotParameters *parameters, const Shot *shots, size_t count, Buffer *text);

typedef struct {
    size_t moves;
    size_t frames; // after the start movie
    bool reached_goal;
} ShotListEnd;

// Reads the whole list, plays it, and writes the movie to `output`. Errors name the line.
bool shot_list_to_movie(const char *path, SearchTask *task, const char *output, ShotListEnd *end,
                        Error *error);
