// Writes the new movie.
#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/output.h"
#include "movie/edit.h"
#include "movie/result.h"
#include "search/improve/improve.h"

typedef struct {
    const SearchJob *job;
    const ImproveResult *result;
    size_t start;
} NewMovie;

// A frame that has been cut out goes to the last frame before the cut.
static size_t new_frame(const void *context, size_t old_frame) {
    const NewMovie *movie = context;
    const ImproveResult *result = movie->result;
    const int64_t played = (int64_t)old_frame + 1 - (int64_t)movie->start;
    int64_t moved = played;
    for (const ImproveGain *lead = result->leads; lead < result->leads + result->lead_count; lead++) {
        if (played < lead->old_frame) {
            moved = MIN(moved, MAX((int64_t)lead->frame - 1, 1));
            break;
        }
        moved = played - lead->old_frame + lead->frame;
    }
    return (size_t)((int64_t)movie->start + moved - 1);
}

static bool confirm(void *context, Machine *machine, const Movie *movie, Error *error) {
    const NewMovie *claim = context;
    const ImproveResult *result = claim->result;
    const Milestones *milestones = &result->milestones;
    const Route *route = &claim->job->result.route;
    const Evaluator *rules = &claim->job->task.problem.evaluator;
    const uint32_t goal = result->has_goal ? route->frames + route->coast : 0;
    const uint32_t count = result->cuts_rest ? 0 : milestones->count;
    const uint32_t frames = MAX(result->frames, route->frames + route->coast) + 2 * MILESTONE_COAST;
    Worker worker = {.machine = machine};
    Evaluation evaluation = {.active = 1};
    uint32_t passed = milestones_advance(milestones->items, count, 0, &machine->batch, 0);
    bool good = worker_bind(&worker, rules, NULL, error);
    for (uint32_t frame = 1; good && frame <= frames && (frame <= goal || passed < count); frame++) {
        evaluation.depth = frame;
        worker_step(&worker, &(Input){movie_input(movie, claim->start + frame - 1)}, &evaluation);
        passed = milestones_advance(milestones->items, count, passed, &machine->batch, 0);
        if (frame <= goal &&
            ((evaluation.failed && !result->old_failure) || (evaluation.goal != 0) != (frame == goal))) {
            good =
                FAIL(error, "in the replay it does not reach the goal at frame %zu", claim->start + goal - 1);
        }
    }
    worker_unbind(&worker);
    return good && (passed == count ||
                    FAIL(error, "in the replay it does not do what the old movie does at frame %zu",
                         claim->start + milestones->items[passed].frame - 1));
}

bool improve_write(SearchJob *job, const ImproveResult *result, Error *error) {
    const bool is_lost = result->rest == REST_OUT_OF_SYNC;
    if (!job_leads(job) || (is_lost && !job->request.keep_best)) {
        return true;
    }
    char *path = output_path(job->output, !is_lost, error);
    if (!path) {
        return false;
    }
    free(job->output);
    job->output = path;
    NewMovie movie = {job, result, job->game->movie.frames};
    // Only a movie that was made from the same one is known to do the same.
    const uint64_t goal = XXH3_64bits_withSeed(job->whole.inputs, job->whole.frames * sizeof(Input),
                                               task_goal(&job->task) + result->cuts_rest);
    const ResultRequest request = {.path = path,
                                   .inputs = result->inputs,
                                   .count = result->frames,
                                   .check = confirm,
                                   .context = &movie,
                                   .played = job->task.machine,
                                   .goal = goal,
                                   .cost = job->result.route.frames};
    job->written = movie_move_notes(&job->game->movie, new_frame, &movie, error) &&
                   result_write(job->game, &request, error);
    return job->written;
}
