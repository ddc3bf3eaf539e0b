// What `info` tells of a ROM and of a movie, as fields added to a JSON object.
#pragma once

#include <jansson.h>

#include "movie/game.h"

void facts_of_rom(const Rom *rom, json_t *facts);
// From the file alone.
void facts_of_movie(const Movie *movie, json_t *facts);
// Plays the game's movie, for its lag.
bool facts_of_replay(const Game *game, json_t *facts, Error *error);
