// Gathers what a search's --report shows.
#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/system.h"
#include "cli/search/search_run.h"

#define SHARE_OF_TIME_USED 0.9 // a search leaves the rest for writing its result

void search_command_log(SearchCommand *command, const SearchProgress *progress) {
    const SearchJob *job = &command->job;
    const bool has_score = job->profile->moves || (progress->stage < job->profile->stage_count &&
                                                   job->profile->stages[progress->stage].score);
    report_log_add(&command->log,
                   (ReportSample){.seconds = system_seconds() - job->began,
                                  .steps = progress->steps,
                                  .states = progress->states,
                                  .frame = progress->depth,
                                  .score = has_score && progress->pass == 0 ? (double)progress->score : NAN,
                                  .best_frames = command->best_frames > 0 ? command->best_frames
                                                                          : progress->best_frames});
}

// The charts end on the figures that the command prints.
static void end_log(SearchCommand *command) {
    const SearchResult *result = &command->job.result;
    ReportLog *log = &command->log;
    ReportSample last = log->count > 0 ? log->samples[log->count - 1] : (ReportSample){.score = NAN};
    last.seconds = system_seconds() - command->job.began;
    last.steps = result->steps;
    last.best_frames = last.best_frames > 0 ? result->route.frames : 0;
    report_log_add(log, last);
}

// `why` is the command's own reason for ending with a route in hand, or NULL.
static void describe_end(const SearchJob *job, const char *why, Buffer *text) {
    const SearchResult *result = &job->result;
    const double allowed = job->options.seconds;
    if (result->interrupted || result->end == SEARCH_INTERRUPTED) {
        why = "it was interrupted. This page shows the best that it had found";
    } else if (result->end != SEARCH_FOUND) {
        why = search_command_what_ended_it(result);
    } else if (result->shortest) {
        why = "it had tried every state, so these inputs can do no better";
    } else if (allowed > 0 && system_seconds() - job->began >= SHARE_OF_TIME_USED * allowed) {
        why = "it had used up its --time. More time may find a better route";
    } else if (allowed > 0) {
        why = "another pass was not likely to gain, or would not have fitted into its --time";
    } else if (!why && result->passes > 0) {
        why = "wider passes had stopped gaining, or it had reached its greatest width";
    } else if (!why) {
        why = job->task.problem.evaluator.has_goal || job->profile->moves ? "it had reached the goal"
                                                                          : "it had reached 'max_frames'";
    }
    buffer_format(text, "The search ended%s because %s.%s",
                  result->end == SEARCH_FOUND || job->whole.frames > 0 ? "" : " with no route to the goal,",
                  why,
                  result->resumed ? " It was resumed from a checkpoint, and the charts begin there." : "");
}

bool search_command_report(SearchCommand *command, Report report, Error *error) {
    const SearchJob *job = &command->job;
    const char *path = call_text(command->call, "report");
    const Route *route = &job->result.route;
    if (!path) {
        return true;
    }
    end_log(command);
    const MovieNotes *notes = &job->game->movie.notes;
    const ReportFact facts[] = {{"Timing", game_timing_name(job->game)},
                                {"Start movie by", buffer_text(&notes->authors)}};
    if (!report.facts) {
        report.facts = facts;
        report.fact_count = notes->authors.size > 0 ? 2 : 1;
    }
    // A caller that brings its own route brings a whole movie.
    char *free_path = output_path(path, report.route.inputs || job->result.end == SEARCH_FOUND, error);
    Movie movie = {0};
    bool made = free_path != NULL;
    if (made && !report.route.inputs) {
        made = movie_copy(&movie, &job->game->movie, job->game->movie.frames, error) &&
               movie_append(&movie, route->inputs, route->frames, error);
        for (uint32_t frame = 0; made && frame < route->coast; frame++) {
            made = movie_append(&movie, &(Input){0}, 1, error);
        }
        report.route = (ReportRun){movie.inputs, movie.frames};
        report.coast = route->coast;
        report.first_frame = job->game->movie.frames;
    }
    Buffer ending = {0};
    describe_end(job, report.ending, &ending);
    report.ending = buffer_text(&ending);
    report.title = report.title ? report.title : path_name(job->request.profile);
    report.spec = &job->game->spec;
    report.profile = job->profile;
    report.log = &command->log;
    made = made && buffer_ok(&ending, error) && report_write(&report, free_path, error);
    if (made && strcmp(free_path, path) != 0) {
        print_warning("%s is kept; the report on the unfinished route is in %s", path, free_path);
    }
    free(free_path);
    buffer_free(&ending);
    movie_free(&movie);
    return made;
}
