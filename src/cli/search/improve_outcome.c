#include "cli/search/improve_outcome.h"

#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"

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

static void warn(const Outcome *outcome) {
    if (outcome->result->old_failure > 0) {
        print_warning(
            "the profile's 'fail' holds in the old movie at frame %zu; a new route may pass there only "
            "on the old movie's own path",
            outcome->start + outcome->result->old_failure - 1);
    }
    search_command_warn(outcome->command);
}

// Such as "Start, 30 x Right+B, 4 x nothing".
static void describe_inputs(const Machine *machine, const Input *inputs, uint32_t frames, Buffer *text) {
    for (uint32_t frame = 0, end = 0; frame < frames; frame = end) {
        while (end < frames && inputs[end] == inputs[frame]) {
            end++;
        }
        buffer_append_text(text, frame > 0 ? ", " : "");
        if (end > frame + 1) {
            buffer_format(text, "%u x ", end - frame);
        }
        for (Input left = inputs[frame]; left; left &= left - 1) {
            const int bit = __builtin_ctzll(left);
            const char *name = bit < INPUT_BUTTON_BITS ? machine->button_names[bit]
                               : left & INPUT_RESET    ? "Reset"
                                                       : "Power";
            buffer_format(text, "%s%s", left == inputs[frame] ? "" : "+", name);
        }
        buffer_append_text(text, inputs[frame] == 0 ? "nothing" : "");
    }
}

static void describe_reason(const Outcome *outcome, const LostGain *lost, Buffer *text) {
    if (lost->missed == 0) {
        buffer_append_text(text, "keeping the rest in sync takes as many frames");
        return;
    }
    const Milestone *milestone = &outcome->result->milestones.items[lost->missed - 1];
    buffer_format(text, "the rest then loses sync, and misses what the old movie does at frame %zu: ",
                  outcome->start + MAX(milestone->frame, 1U) - 1);
    milestone_describe(milestone, outcome->command->job.task.machine, text);
}

static json_t *list_lost_gains(const Outcome *outcome) {
    const ImproveResult *result = outcome->result;
    json_t *list = json_array();
    for (const LostGain *lost = result->lost; lost < result->lost + result->lost_count; lost++) {
        Buffer reason = {0};
        Buffer inputs = {0};
        describe_reason(outcome, lost, &reason);
        describe_inputs(outcome->command->job.task.machine, lost->inputs, lost->frames, &inputs);
        json_array_append_new(list, json_pack("{si sI sI ss ss}", "gained",
                                              (int)(lost->old_end - lost->old_first - lost->frames), "first",
                                              (json_int_t)outcome->start + lost->old_first, "last",
                                              (json_int_t)outcome->start + lost->old_end - 1, "reason",
                                              buffer_text(&reason), "inputs", buffer_text(&inputs)));
        buffer_free(&reason);
        buffer_free(&inputs);
    }
    return list;
}

static void print_lost_gains(const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *lost = json_array_get(list, i);
        printf("found but not kept: %lld gained in frames %lld to %lld; %s\n  inputs: %s\n",
               json_integer_value(json_object_get(lost, "gained")),
               json_integer_value(json_object_get(lost, "first")),
               json_integer_value(json_object_get(lost, "last")),
               json_string_value(json_object_get(lost, "reason")),
               json_string_value(json_object_get(lost, "inputs")));
    }
}

static void print_gains(const Outcome *outcome) {
    const ImproveResult *result = outcome->result;
    if (result->gain_count > 0) {
        puts("  gained  by frame  old frame  at");
    }
    for (const ImproveGain *gain = result->gains; gain < result->gains + result->gain_count; gain++) {
        printf("%8d %9zu %10zu  %d", gain->gained, outcome->start + MAX(gain->frame, 1U) - 1,
               outcome->start + gain->old_frame - 1, gain->x);
        printf(outcome->command->job.profile->position_count > 1 ? ", %d\n" : "\n", gain->y);
    }
}

static void print_rest(const ImproveResult *result) {
    if (result->rest == REST_IN_SYNC) {
        puts("the rest of the movie is in sync, with its inputs unchanged");
    } else if (result->rest == REST_DELAYED) {
        puts("the rest of the movie is in sync, after its waits were changed");
    } else if (result->rest == REST_REPAIRED) {
        puts("the rest of the movie is in sync, after repairs");
    }
    if (result->cuts_rest) {
        puts("the new movie ends at the goal");
    } else if (result->milestones.count > 0) {
        printf("the new movie passes every milestone of the old one (%u)\n", result->milestones.count);
    }
}

static void print_outcome(const Outcome *outcome) {
    const SearchCommand *command = outcome->command;
    const bool coasts = !outcome->result->has_goal || command->job.task.problem.coast > 0;
    const char *end = coasts ? "last input" : "goal";
    if (outcome->after < outcome->before) {
        printf("%zu frames to the %s, down from %zu: %zu gained\n", outcome->after, end, outcome->before,
               outcome->before - outcome->after);
    } else {
        printf("%zu frames to the %s, as before%s\n", outcome->after, end,
               outcome->result->lost_count > 0 ? "" : ": more --time or --width may find a gain");
    }
    print_gains(outcome);
    print_lost_gains(json_object_get(command->fields, "lost"));
    if (command->job.written) {
        print_rest(outcome->result);
    }
    search_command_print_effort(command);
    if (command->job.written) {
        search_command_print_written(command, outcome->result->frames);
    }
}

static void add_fields(const Outcome *outcome) {
    const SearchJob *job = &outcome->command->job;
    const ImproveResult *result = outcome->result;
    json_t *gains = json_array();
    for (const ImproveGain *gain = result->gains; gain < result->gains + result->gain_count; gain++) {
        json_array_append_new(
            gains, json_pack("{si sI sI si si}", "gained", gain->gained, "frame",
                             (json_int_t)(outcome->start + MAX(gain->frame, 1U) - 1), "old_frame",
                             (json_int_t)(outcome->start + gain->old_frame - 1), "x", gain->x, "y", gain->y));
    }
    json_object_update_new(
        outcome->command->fields,
        json_pack("{sI sI si so so si ss sb sI si sb sI sI sf ss}", "before", (json_int_t)outcome->before,
                  "after", (json_int_t)outcome->after, "coast", job->result.route.coast, "gains", gains,
                  "lost", list_lost_gains(outcome), "milestones", result->milestones.count, "rest",
                  rest_names[result->rest], "written", job->written, "length",
                  (json_int_t)outcome->start + result->frames, "passes", result->passes, "interrupted",
                  job->result.end == SEARCH_INTERRUPTED, "steps", (json_int_t)job->result.steps, "widest",
                  (json_int_t)job->result.widest, "seconds", system_seconds() - job->began, "emulator",
                  game_timing_name(job->game)));
}

static ReportGain *report_gains(const Outcome *outcome, const ImproveGain *list, uint32_t count,
                                Error *error) {
    ReportGain *gains = memory_new(count, sizeof *gains, error);
    for (uint32_t i = 0; gains && i < count; i++) {
        gains[i] = (ReportGain){(uint32_t)outcome->start + MAX(list[i].frame, 1U) - 1, list[i].gained};
    }
    return gains;
}

static bool write_report(const Outcome *outcome, Error *error) {
    const ImproveResult *result = outcome->result;
    const Movie *whole = &outcome->command->job.whole;
    const size_t frames = outcome->before + result->old_coast;
    Input *old = memory_new(frames, sizeof *old, error);
    ReportGain *gains = report_gains(outcome, result->gains, result->gain_count, error);
    ReportGain *leads = report_gains(outcome, result->leads, result->lead_count, error);
    for (size_t frame = 0; old && frame < frames; frame++) {
        old[frame] = movie_input(whole, frame);
    }
    // The old movie is the best route until the first gain. A window's score is not the profile's.
    ReportLog *log = &outcome->command->log;
    for (ReportSample *sample = log->samples; sample < log->samples + log->count; sample++) {
        sample->best_frames = sample->best_frames > 0 ? sample->best_frames : result->old_frames;
        sample->score = NAN;
    }
    const Report report = {
        .title = path_name(whole->path),
        .ending = call_flag(outcome->command->call, "passes")
                      ? "it had made as many passes as --passes allows, or they had stopped gaining"
                      : "its passes had stopped gaining",
        .old = {old, frames},
        .old_coast = result->old_coast,
        .gains = gains,
        .gain_count = result->gain_count,
        .lead_changes = leads,
        .lead_change_count = result->lead_count};
    const bool written = old && gains && leads && search_command_report(outcome->command, report, error);
    free(old);
    free(gains);
    free(leads);
    return written;
}

// Says why a movie that could be written is not all that was asked for.
static Status status_of(const Outcome *outcome, Error *error) {
    const SearchJob *job = &outcome->command->job;
    if (outcome->result->rest == REST_OUT_OF_SYNC) {
        error_set(error, "the goal can be reached sooner, but the rest of the movie then loses sync. %s%s",
                  job->written ? "The shorter beginning is in "
                               : "Nothing was written. Give it a later 'goal' or "
                                 "more --time, or add --keep-best to write the "
                                 "shorter beginning alone",
                  job->written ? job->output : "");
    } else if (job->result.end == SEARCH_INTERRUPTED) {
        error_set(error, "it was interrupted, and %s is the best so far. %s", job->output,
                  search_command_resume_advice(outcome->command));
    } else if (job->result.end != SEARCH_FOUND) {
        error_set(error, "it ended early, and %s is the best so far", job->output);
    } else {
        return STATUS_DONE;
    }
    return STATUS_NO;
}

Status improve_finish(SearchCommand *command, const ImproveResult *result, Error *error) {
    SearchJob *job = &command->job;
    if (!job_leads(job)) {
        return STATUS_DONE;
    }
    if (!improve_write(job, result, error)) {
        return STATUS_BAD_INPUT;
    }
    const size_t start = job->game->movie.frames;
    const Outcome outcome = {command, result, start, start + result->old_frames,
                             start + job->result.route.frames};
    warn(&outcome);
    add_fields(&outcome);
    if (!command->call->json) {
        print_outcome(&outcome);
    }
    Status status = write_report(&outcome, error) ? STATUS_DONE : STATUS_BAD_INPUT;
    status = status == STATUS_DONE && job->written ? search_command_verify(command, error) : status;
    status = status == STATUS_DONE ? status_of(&outcome, error) : status;
    return command->call->json && status != STATUS_BAD_INPUT
               ? print_json(json_incref(command->fields), status, error)
               : status;
}
