#include "cli/search/improve_outcome.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "movie/replay.h"
#include "movie/result.h"

static const char *const rest_names[] = {
    [REST_NONE] = "none",         [REST_IN_SYNC] = "in_sync",         [REST_DELAYED] = "delayed",
    [REST_REPAIRED] = "repaired", [REST_OUT_OF_SYNC] = "out_of_sync",
};

// Frames are counted from power-on here.
typedef struct {
    SearchCommand *command;
    const ImproveResult *result;
    size_t start;
    size_t before;
    size_t after;
} Outcome;

static bool confirm(void *context, Machine *machine, const Movie *movie, Error *error) {
    const Outcome *outcome = context;
    SearchProblem problem = outcome->command->job.task.problem;
    SearchResult claim = outcome->command->job.result;
    claim.end = SEARCH_FOUND;
    problem.reference =
        outcome->result->old_failure ? movie->inputs : NULL; // then it may fail as the old did
    return search_confirm(&problem, &claim, movie->inputs + outcome->start, machine, error);
}

static void warn(const Outcome *outcome) {
    const ImproveResult *result = outcome->result;
    if (result->old_failure > 0) {
        print_warning(
            "the profile's 'fail' holds in the old movie at frame %zu; only its own path may pass there",
            outcome->start + result->old_failure - 1);
    }
    if (result->rest == REST_OUT_OF_SYNC) {
        print_warning(
            "the rest of the movie, after the goal, is out of sync from frame %zu, and no repair was "
            "found; give it more --time, or a later 'goal'",
            outcome->start + result->rest_detail);
    }
    search_command_warn(outcome->command);
}

static void print_gains(const Outcome *outcome) {
    const ImproveResult *result = outcome->result;
    if (result->gain_count > 0) {
        puts("  gained  by frame  old frame  at");
    }
    for (const Gain *gain = result->gains; gain < result->gains + result->gain_count; gain++) {
        printf("%8d %9zu %10zu  %d", gain->gained, outcome->start + gain->frame - 1,
               outcome->start + gain->old_frame - 1, gain->x);
        printf(outcome->command->job.profile->position_count > 1 ? ", %d\n" : "\n", gain->y);
    }
}

static void print_rest(const ImproveResult *result) {
    if (result->rest == REST_IN_SYNC) {
        puts("the rest of the movie is joined on, and in sync");
    } else if (result->rest == REST_DELAYED) {
        printf("the rest of the movie is joined on, and in sync after a wait of %u\n", result->rest_detail);
    } else if (result->rest == REST_REPAIRED) {
        puts("the rest of the movie is joined on, and was repaired to stay in sync");
    }
}

static void print_outcome(const Outcome *outcome) {
    const SearchCommand *command = outcome->command;
    const char *end = command->job.task.problem.coast > 0 ? "last input" : "goal";
    if (outcome->after < outcome->before) {
        printf("%zu frames to the %s, down from %zu: %zu gained\n", outcome->after, end, outcome->before,
               outcome->before - outcome->after);
    } else {
        printf("%zu frames to the %s, as before: more --time, --width or 'inputs' may find a gain\n",
               outcome->after, end);
    }
    print_gains(outcome);
    print_rest(outcome->result);
    search_command_print_effort(command);
    search_command_print_written(command, outcome->result->frames);
}

static void add_fields(const Outcome *outcome) {
    const SearchCommand *command = outcome->command;
    const ImproveResult *result = outcome->result;
    json_t *gains = json_array();
    for (const Gain *gain = result->gains; gain < result->gains + result->gain_count; gain++) {
        json_array_append_new(gains, json_pack("{si sI sI si si}", "gained", gain->gained, "frame",
                                               (json_int_t)(outcome->start + gain->frame - 1), "old_frame",
                                               (json_int_t)(outcome->start + gain->old_frame - 1), "x",
                                               gain->x, "y", gain->y));
    }
    json_object_update_new(
        command->fields,
        json_pack("{sI sI si so ss sI si sb sI sI sf ss}", "before", (json_int_t)outcome->before, "after",
                  (json_int_t)outcome->after, "coast", command->job.result.route.coast, "gains", gains,
                  "rest", rest_names[result->rest], "length", (json_int_t)outcome->start + result->frames,
                  "passes", result->passes, "interrupted", command->job.result.end == SEARCH_INTERRUPTED,
                  "steps", (json_int_t)command->job.result.steps, "widest",
                  (json_int_t)command->job.result.widest, "seconds", system_seconds() - command->job.began,
                  "emulator", game_timing_name(command->job.game)));
}

static bool write_report(const Outcome *outcome, Error *error) {
    const ImproveResult *result = outcome->result;
    const Movie *whole = &outcome->command->job.whole;
    const size_t frames = outcome->before + result->old_coast;
    Input *old = memory_new(frames, sizeof *old, error);
    ReportGain *gains = memory_new(result->gain_count, sizeof *gains, error);
    for (size_t frame = 0; old && frame < frames; frame++) {
        old[frame] = movie_input(whole, frame);
    }
    for (uint32_t i = 0; gains && i < result->gain_count; i++) {
        gains[i] =
            (ReportGain){(uint32_t)outcome->start + result->gains[i].frame - 1, result->gains[i].gained};
    }
    const Report report = {.title = path_name(whole->path),
                           .old = {old, frames},
                           .gains = gains,
                           .gain_count = result->gain_count};
    const bool written = old && gains && search_command_report(outcome->command, report, error);
    free(old);
    free(gains);
    return written;
}

Status improve_finish(SearchCommand *command, ImproveResult *result, Error *error) {
    if (!job_leads(&command->job)) {
        return STATUS_DONE;
    }
    command->job.result = result->search;
    result->search = (SearchResult){0};
    const size_t start = command->job.game->movie.frames;
    Outcome outcome = {command, result, start, start + result->old_frames,
                       start + command->job.result.route.frames};
    const ResultRequest request = {.path = command->job.output,
                                   .inputs = result->inputs,
                                   .count = result->frames,
                                   .comment = NULL,
                                   .check = confirm,
                                   .context = &outcome,
                                   .played = command->job.task.machine};
    if (!result_write(command->job.game, &request, error)) {
        return STATUS_BAD_INPUT;
    }
    warn(&outcome);
    if (!command->call->json) {
        print_outcome(&outcome);
    }
    add_fields(&outcome);
    Status status = write_report(&outcome, error) ? search_command_verify(command, error) : STATUS_BAD_INPUT;
    if (status == STATUS_DONE && command->job.result.end == SEARCH_INTERRUPTED) {
        error_set(error, "it was interrupted, and %s is the best so far. %s", command->job.output,
                  search_command_resume_advice(command));
        status = STATUS_NO;
    }
    return command->call->json && status != STATUS_BAD_INPUT
               ? print_json(json_incref(command->fields), status, error)
               : status;
}
