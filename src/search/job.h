// The whole job of a search, as library calls: read a profile, play to its start, search, write the movie and
// confirm it by a replay.
//
//     SearchJob job;
//     const JobRequest request = {.profile = "demo.lua", .game.output = "route.fm2"};
//     const bool done = job_open(&job, &request, error) && job_search(&job, error) && job_write(&job, error);
//     ...read job.result...
//     job_close(&job);
#pragma once

#include "search/task_search.h"

// Zero or NULL means the default, for all but `game.output`. Only `improve` can do without a profile.
typedef struct {
    const char *profile;
    const char *const *defines; // "NAME=VALUE", ending with NULL
    const Symbols *symbols;     // besides the profile's
    GameRequest game;           // the profile gives what this leaves out; `movie` is the start movie
    const char *whole;          // a movie to improve: the game is its own, cut where the start movie ends
    uint32_t width;
    uint32_t routes; // how many to seek
    bool full_key;   // do not infer a smaller state key
    bool keep_best;  // write the way to the best state, even if the goal is not reached
    SearchOptions options;
} JobRequest;

// It points into itself, so it must not be moved.
typedef struct {
    JobRequest request;
    double began;
    Profile *profile;
    Game *game; // the workspace's
    Movie whole;
    Workspace workspace;
    SearchTask task;
    SearchOptions options; // the request's, with the workspace's pool
    SearchResult result;
    KeyReport key;
    bool found_position; // the profile had none, and has been given this one
    char *output; // where the movie goes. job_write changes it if an unfinished route must go beside it
    char *saved;  // where job_save writes; NULL until it has
    bool written;
    Buffer warnings; // of job_open; later ones are the game's. See base/warnings.h
} SearchJob;

// Loads the profile, the ROM and the start movie, and plays that. Close the job either way.
bool job_open(SearchJob *job, const JobRequest *request, Error *error);
void job_close(SearchJob *job);

// Searches frame by frame, into job->result. False only for an error. If the profile names no strategy, it
// chooses one. A route that does not reach the goal ends at its last progress.
bool job_search(SearchJob *job, Error *error);
// Writes the route so far as an unfinished one, in the place of what the last call wrote. job_write replaces
// or removes that file.
bool job_save(SearchJob *job, const SearchResult *so_far, Error *error);
// Writes job->result, if job_keeps_route, and confirms it. Call it only once.
bool job_write(SearchJob *job, Error *error);

// For those who search in a way of their own: the options, with the time that is left.
SearchOptions job_options_now(const SearchJob *job);
// Refuses a further output that the profile reads, or that cannot be written. `path` may be NULL.
bool job_check_output(const SearchJob *job, const char *path, Error *error);
// False on the ranks that print and write nothing.
bool job_leads(const SearchJob *job);
// Whether the result is one to write.
bool job_keeps_route(const SearchJob *job);
