#include "search/improve/improve.h"

#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/system.h"
#include "search/improve/improver.h"

static bool check_job(const SearchJob *job, const ImproveSettings *settings, Error *error) {
    const Profile *profile = job->profile;
    const bool stops_early = settings->to > 0 && settings->to + job->game->movie.frames < job->whole.frames;
    if (profile->moves && (settings->from > 0 || stops_early)) {
        return SCRIPT_FAIL(profile->moves, error,
                           "moves are searched from the start to the goal; in place of --from and --to, give "
                           "a --start movie or an earlier 'goal'");
    }
    if (settings->goal_only && !job->task.problem.evaluator.has_goal) {
        return FAIL(error, "--goal-only needs a profile with a 'goal'");
    }
    // The movie stands in for the inputs and the goal that a search would need.
    static const Input directions[] = {0, PAD_LEFT, PAD_RIGHT, PAD_UP, PAD_DOWN, PAD_A};
    SearchTask task = job->task;
    task.problem.evaluator.has_goal = true;
    if (task.problem.input_count == 0) {
        task.problem.inputs = directions;
        task.problem.input_count = COUNT_OF(directions);
    }
    return task_check(&task, error);
}

static uint64_t fingerprint(const Improver *improver) {
    const ImproveSettings *settings = improver->settings;
    const uint32_t values[] = {settings->from, settings->to, settings->window};
    const uint64_t hash =
        XXH3_64bits_withSeed(values, sizeof values, improver->job->task.problem.fingerprint);
    return XXH3_64bits_withSeed(improver->old, improver->old_frames * sizeof(Input), hash);
}

static Input *copy_draft(const Improver *improver, uint32_t frames, Error *error) {
    Input *inputs = memory_new(frames, sizeof *inputs, error);
    return inputs ? memcpy(inputs, improver->draft, frames * sizeof *inputs) : NULL;
}

// The new movie has blank frames at its end if the old one has, and then ends at the same moment of the game.
static uint32_t movie_length(const Improver *improver, const Route *route) {
    const ImproveResult *result = improver->result;
    const uint32_t last_input = inputs_until_last(improver->draft, improver->draft_frames);
    const bool ends_blank = inputs_until_last(improver->old, improver->old_frames) < improver->old_frames;
    const bool pads = result->has_goal ? improver->job->task.problem.coast == 0 : ends_blank;
    const uint32_t padded = improver->draft_frames - MIN(improver->padding, improver->draft_frames);
    return result->cuts_rest ? route->frames : MAX(MAX(last_input, route->frames), pads ? padded : 0);
}

static bool describe_route(Improver *improver, Error *error) {
    SearchJob *job = improver->job;
    ImproveResult *result = improver->result;
    Route *route = &job->result.route;
    const uint32_t end = improver->parts[result->has_goal ? 0 : improver->part_count - 1].draft_end;
    const bool coasts = !result->has_goal || job->task.problem.coast > 0;
    route->frames =
        coasts ? inputs_until_last(improver->draft, result->has_goal ? end : improver->draft_frames) : end;
    route->coast = end - MIN(route->frames, end);
    result->frames = movie_length(improver, route);
    route->inputs = copy_draft(improver, route->frames, error);
    result->inputs = copy_draft(improver, result->frames, error);
    return route->inputs && result->inputs;
}

// Those that the new movie has not matched since.
static bool list_lost_gains(Improver *improver, Error *error) {
    ImproveResult *result = improver->result;
    result->lost = memory_new(improver->part_count, sizeof *result->lost, error);
    for (uint32_t number = 0; result->lost && number < improver->part_count; number++) {
        MoviePart *part = &improver->parts[number];
        if (part->lost.inputs && (result->rest == REST_OUT_OF_SYNC ||
                                  part->lost.frames < part->draft_end - draft_begin(improver, number))) {
            result->lost[result->lost_count++] = part->lost;
            part->lost.inputs = NULL;
        }
    }
    return result->lost != NULL;
}

static void close_improver(Improver *improver) {
    for (uint32_t i = 0; i < improver->part_count; i++) {
        free(improver->parts[i].lost.inputs);
    }
    for (uint32_t i = 0; i < improver->position_count; i++) {
        profile_free(improver->positions[i].profile);
    }
    greenzone_close(&improver->best);
    free(improver->draft);
    free(improver->parts);
    free(improver->roles);
    free(improver->part_folder);
}

bool improve_run(SearchJob *job, const ImproveSettings *settings, ImproveResult *result, Error *error) {
    *result =
        (ImproveResult){.has_goal = job->task.problem.evaluator.has_goal, .cuts_rest = settings->goal_only};
    if (!check_job(job, settings, error)) {
        return false;
    }
    const size_t start = job->game->movie.frames;
    search_result_free(&job->result);
    job->result = (SearchResult){.threads = job->workspace.pool.count, .lanes = job->workspace.pool.lanes};
    Improver improver = {.job = job,
                         .settings = settings,
                         .result = result,
                         .effort = effort_begin(job_options_now(job), &job->result),
                         .old = job->whole.inputs + start,
                         .old_frames = (uint32_t)(job->whole.frames - start),
                         .padding = MAX(job->task.problem.coast, (uint32_t)MILESTONE_COAST),
                         .greenzone = &job->workspace.greenzone};
    improver.fingerprint = fingerprint(&improver);
    const bool ran = (!job->profile->moves || improver_play_opening(&improver, error)) &&
                     improver_study(&improver, error) &&
                     (result->has_goal ? improver_reach_goal : improver_run_rounds)(&improver, error) &&
                     describe_route(&improver, error) && improver_list_gains(&improver, error) &&
                     list_lost_gains(&improver, error);
    job->result.seconds = system_seconds() - improver.effort.began;
    close_improver(&improver);
    return ran;
}

void improve_result_free(ImproveResult *result) {
    for (uint32_t i = 0; i < result->lost_count; i++) {
        free(result->lost[i].inputs);
    }
    milestones_free(&result->milestones);
    free(result->origin);
    free(result->inputs);
    free(result->leads);
    free(result->gains);
    free(result->lost);
    *result = (ImproveResult){0};
}
