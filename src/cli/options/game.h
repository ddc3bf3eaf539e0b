// The options of every command that runs a game.
#pragma once

#include "cli/command.h"
#include "movie/game.h"
#include "profile/profile.h"

enum { FRAMES_WITH_NO_MOVIE = 600 };

extern const Option game_options[];

// The repeated options, which a request only points at.
typedef struct {
    const char **patches;
    LibretroOption *core_options;
    Buffer names;
    const char **defines; // ends with NULL
    Profile *profile;     // that of --profile
    Cheats cheats;
} GameLists;

// Adds the options to `request`. Start `lists` zeroed, and free it either way.
bool call_game_request(const Call *call, GameRequest *request, GameLists *lists, Error *error);
void game_lists_free(GameLists *lists);

// Adds the options to `request`, whose paths the command has set, opens the game and prints its warnings.
Game *call_open_game(const Call *call, GameRequest request, Error *error);

// For a command that runs no game this time: refuses these options, but for `except`, which may be NULL.
bool call_check_no_game(const Call *call, const char *except, Error *error);

// Prints the lines of base/warnings.h, and empties the buffer.
void print_warnings(Buffer *warnings);
