// Makes a movie reach its goal sooner, with the movie's own path as the guide (docs/improve.md).
//
// Without a time limit the result depends only on the request: never on threads, lanes or a resume.
#pragma once

#include "search/search.h"

enum {
    IMPROVE_DEFAULT_WINDOW = 600,
    IMPROVE_LEAST_WINDOW = 16,
    IMPROVE_WINDOW_LIMIT = 10000,
    IMPROVE_DEFAULT_WIDTH = 2000, // if there is no time limit either
    IMPROVE_OVERRUN = 600,        // blank frames after the movie's end in which the goal may still come
};

// All frames are counted from the problem's start.
typedef struct {
    uint32_t number; // from 1
    uint32_t frames; // of the best route, after it
    uint32_t gained;
    uint64_t widest;
    double seconds;
} ImprovePass;

// Zero means the default for all but the problem and the movie.
typedef struct {
    const SearchProblem *problem; // it must have a goal, and a position or a score
    const Input *inputs;          // the movie from the problem's start to its very end
    uint32_t frames;
    uint32_t first_frame; // the line of the movie at which they begin, for messages
    uint32_t from;        // nothing changes before this frame
    uint32_t to;          // after this frame of the movie, only what keeps it in sync changes
    uint32_t window;
    uint32_t passes;

    void (*tell)(void *context, const ImprovePass *pass);
    void *tell_context;
} ImproveRequest;

typedef struct {
    uint32_t frame;     // the new route is this much further ahead after so many frames...
    uint32_t old_frame; // ...and then is where the old one was after so many
    int32_t gained;
    int32_t x;
    int32_t y;
} Gain;

// What became of the part of the movie that follows the goal.
typedef enum { REST_NONE, REST_IN_SYNC, REST_DELAYED, REST_REPAIRED, REST_OUT_OF_SYNC } RestState;

typedef struct {
    // The route is the new one. It ends as SEARCH_FOUND or SEARCH_INTERRUPTED, and reaches the goal either
    // way.
    SearchResult search;
    uint32_t old_frames; // as Route.frames
    uint32_t old_coast;
    uint32_t old_failure; // the first frame after which the old movie fails the profile, or 0
    uint32_t passes;
    Gain *gains; // they add up to old_frames - search.route.frames
    uint32_t gain_count;

    Input *inputs; // the whole new movie: the route and the rest
    uint32_t frames;
    RestState rest;
    uint32_t rest_detail; // the frames of the delay, or how much of the new movie is in sync
} ImproveResult;

// Fails if the movie does not reach the goal. Free the result either way.
bool improve_run(const ImproveRequest *request, const SearchOptions *options, ImproveResult *result,
                 Error *error);
void improve_result_free(ImproveResult *result);
