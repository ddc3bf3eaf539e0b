// A profile and a game, made into a search problem; and a search's result, made into a movie.
#pragma once

#include "search/rules.h"
#include "search/workspace.h"

extern const char *const search_strategy_names[SEARCH_AUTO + 1];

// It points into itself, so it must not be moved.
typedef struct {
    const Profile *profile;
    Workspace *workspace;
    Game *game; // these three are the workspace's
    Machine *machine;
    uint8_t *start;
    uint8_t *roles;
    uint8_t *all_roles; // the key that loses nothing
    uint8_t *progress;
    Input *inputs;
    FailCounts fails;
    Rules rules;
    SearchProblem problem; // the caller may adjust it, and must then mix what it changed into the fingerprint
} SearchTask;

// The problem starts where the workspace's movie ends. Close the task either way.
bool task_open(SearchTask *task, const Profile *profile, Workspace *workspace, Error *error);
void task_close(SearchTask *task);

// Refuses a problem that a search over frames cannot take, and an emulator that does not repeat itself.
bool task_check(const SearchTask *task, Error *error);

// For ResultRequest.goal: a hash of the game, the start and what the profile asks for.
uint64_t task_goal(const SearchTask *task);

typedef struct {
    const char *path;
    bool replaces_own; // see ResultRequest
    bool is_last;      // the replay may use up the workspace's machine, which spares playing the start again
} TaskOutput;

// Writes the start movie and the route. The file takes the place of `path` only once it has been read back
// and replayed from power-on, with the outcome that the search reported.
bool task_write(SearchTask *task, const SearchResult *result, TaskOutput output, Error *error);
