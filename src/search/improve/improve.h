// Makes a movie shorter, so that it still does all that it did (docs/improve.md).
//
//     const JobRequest request = {.whole = "old.fm2", .game = {.rom = "game.nes", .output = "new.fm2"}};
//     job_open(&job, &request, error) && improve_run(&job, &settings, &result, error) &&
//         improve_write(&job, &result, error);
//
// If the job's profile has a goal, that goal is to be reached sooner. Otherwise the last input is to come
// sooner. Without a time limit the result never depends on threads, lanes or a resume.
#pragma once

#include "search/improve/milestones.h"
#include "search/job.h"

enum {
    IMPROVE_DEFAULT_WINDOW = 600,
    IMPROVE_LEAST_WINDOW = 16,
    IMPROVE_WINDOW_LIMIT = 10000,
    IMPROVE_DEFAULT_WIDTH = 2000, // if there is no time limit either
};

// Throughout, frames are counted from the end of the job's start movie.

// What one pass on the way to a goal has done, or else one visit to a part of the movie.
typedef struct {
    uint32_t pass; // from 1
    uint32_t part; // from 1; 0 on the way to a goal
    uint32_t parts;
    uint32_t frames; // of the best movie, after it
    int32_t lead;    // over the old movie, at the part's end
    int32_t gained;
    uint64_t widest;
    double seconds;
} ImproveProgress;

// Zero means the default throughout.
typedef struct {
    uint32_t from; // nothing changes before this frame
    uint32_t to;   // after this frame of the old movie, only what keeps it in sync changes
    uint32_t window;
    uint32_t passes;
    bool goal_only; // nothing counts but the profile's goal, and the new movie ends there

    void (*tell)(void *context, const ImproveProgress *progress);
    void *tell_context;
} ImproveSettings;

typedef struct {
    uint32_t frame;     // the new movie is this much further ahead after so many frames...
    uint32_t old_frame; // ...and then is where the old one was after so many
    int32_t gained;     // less than 0 where it has to wait
    int32_t x;
    int32_t y;
} ImproveGain;

// Shorter inputs that were found, but that the new movie does not have.
typedef struct {
    uint32_t old_first; // they stand for the old movie's frames from this one...
    uint32_t old_end;   // ...to the one before this
    Input *inputs;
    uint32_t frames;
    uint32_t missed; // 1 + the milestone that the rest then misses; 0 if keeping it in sync used the gain up
} LostGain;

// What became of the movie after the goal, from the least change to the most.
typedef enum { REST_NONE, REST_IN_SYNC, REST_DELAYED, REST_REPAIRED, REST_OUT_OF_SYNC } RestState;

// The route is the job's result. It ends as SEARCH_FOUND, or else was cut short, and is whole either way.
typedef struct {
    bool has_goal;
    bool cuts_rest;      // the new movie ends at the goal, and need not pass the milestones
    uint32_t old_frames; // as Route.frames
    uint32_t old_coast;
    uint32_t old_failure; // the first frame after which the old movie fails the profile, or 0
    uint32_t passes;
    Milestones milestones;
    uint8_t *origin; // for a profile with moves: MovePlayer's, which the job's rules read

    Input *inputs; // the whole new movie
    uint32_t frames;
    RestState rest;

    ImproveGain *leads; // each change of the lead, through the whole movie
    uint32_t lead_count;
    ImproveGain *gains; // the same, with near ones merged; they add up to old_frames - Route.frames
    uint32_t gain_count;
    LostGain *lost;
    uint32_t lost_count;
} ImproveResult;

// The job must have a `whole` movie. Fails if that does not reach the goal. Free the result either way.
bool improve_run(SearchJob *job, const ImproveSettings *settings, ImproveResult *result, Error *error);
// Writes the new movie, with its subtitles and markers moved, once a replay of the file has passed every
// milestone. If the rest is out of sync it writes nothing, or with `keep_best` the beginning.
bool improve_write(SearchJob *job, const ImproveResult *result, Error *error);
void improve_result_free(ImproveResult *result);
