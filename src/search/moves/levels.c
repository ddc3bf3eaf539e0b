#include "search/moves/levels.h"

#include <stdlib.h>

#include "base/memory.h"

// The ways into a level, with their states.
typedef struct {
    LevelExits entries;
    MoveStart starts[EXIT_LIMIT];
    uint8_t *states;
} LevelStart;

// Plays an entry's shots again: from its entry into the level before, or after going back, from the opening.
static bool replay_entry(MoveRounds *rounds, const LevelStart *before, LevelStart *level, uint32_t index,
                         Error *error) {
    MovePlayer *player = rounds->planner->player;
    const ShotRoute *route = &level->entries.routes[index];
    ShotRoute origin = {0};
    ShotReplay replay = {.start = player->start, .state = level->states + (size_t)index * player->state_size};
    for (uint32_t i = 0; i < before->entries.count; i++) {
        if (route->level > before->entries.routes[i].level &&
            shot_route_follows(&rounds->tree, route, &before->entries.routes[i])) {
            origin = before->entries.routes[i];
            replay.start = before->starts[i];
        }
    }
    size_t count = 0;
    Shot *shots = shot_route_shots(&rounds->tree, route, &origin, &count, error);
    const bool ok = shots && player_play_all(player, &replay, shots, count, error);
    level->starts[index] = replay.start;
    free(shots);
    return ok;
}

static bool enter_level(MoveRounds *rounds, LevelStart *current, const LevelExits *entries, Error *error) {
    LevelStart next = {*entries,
                       .states = memory_new(entries->count, rounds->planner->player->state_size, error)};
    bool ok = next.states != NULL;
    for (uint32_t i = 0; ok && i < entries->count; i++) {
        ok = replay_entry(rounds, current, &next, i, error);
    }
    free(current->states);
    *current = next;
    rounds->entries = &current->entries;
    rounds->starts = current->starts;
    rounds->exits.count = 0;
    return ok;
}

static bool play_pass(MoveRounds *rounds, uint32_t width, Error *error) {
    move_log_note(&rounds->planner->log, width == 1 ? "The greedy choice" : "A beam of %u", width);
    return rounds_play(rounds, width, error);
}

// A beam follows a greedy pass. That through a game of one level has been played already.
static bool play_level(MoveRounds *rounds, uint32_t width, Error *error) {
    const ShotRoute *entry = rounds->entries->routes;
    if (!rounds->planner->player->move->profile->level) {
        return play_pass(rounds, width, error);
    }
    move_log_note(&rounds->planner->log, "Level %u, from frame %u", entry->level + 1, entry->totals.frames);
    rounds->furthest = *entry;
    return play_pass(rounds, 1, error) && (width == 1 || play_pass(rounds, width, error));
}

bool levels_play(MoveRounds *rounds, uint32_t width, uint32_t widest, Error *error) {
    LevelExits recent[LEVEL_RETRIES + 1] = {{.count = 1}}; // the entries of the last few levels
    LevelStart current = {0};
    uint32_t level = 0;
    uint32_t newest = 0; // the furthest level that was entered
    uint32_t retries = 0;
    bool ok = true;
    while (ok) {
        rounds->slack = 1U << retries;
        ok = enter_level(rounds, &current, &recent[level % COUNT_OF(recent)], error) &&
             play_level(rounds, (uint32_t)MIN((uint64_t)width << retries, widest), error);
        if (ok && rounds->exits.count > 0) {
            recent[++level % COUNT_OF(recent)] = rounds->exits;
            if (level > newest) {
                newest = level;
                retries = 0;
            }
        } else if (!ok || rounds->best.reaches_goal || newest == 0 || retries == LEVEL_RETRIES) {
            break;
        } else {
            move_log_note(&rounds->planner->log, "No route through level %u: going back", level + 1);
            retries++;
            level = newest - MIN(newest, retries);
        }
    }
    free(current.states);
    rounds->entries = NULL;
    rounds->starts = NULL;
    return ok;
}
