// What the commands that search have in common: their options, the progress line, and the way from a result
// to a movie, a report and a verdict.
//
//     SearchJob job;
//     Status status = STATUS_BAD_INPUT;
//     if (search_job_open(&job, call, profile_path, error) && search_job_run(&job, error)) {
//         status = search_job_finish(&job, error);
//     }
//     search_job_close(&job);
#pragma once

#include "cli/command.h"
#include "report/report.h"
#include "search/learn/keyed.h"

// Use them together with game_options and symbol_options.
extern const Option search_options[];

typedef struct {
    const Call *call;
    const char *profile_path;
    const char *output;
    bool output_is_scratch; // it is written only to be replayed
    double began;
    Profile *profile;
    Game *game;
    Workspace workspace;
    Movie whole; // for search_job_open_movie: all of that movie
    SearchTask task;
    SearchOptions options;
    SearchResult result;
    KeyReport key;
    json_t *fields; // printed with --json; a command may add its own

    // A command may also set these before search_job_finish.
    const char *details; // lines that follow the route's
    const char *why;     // no route was found, in place of the usual reason and advice
    Report report;

    bool shows_progress;
    double shown_at;
    SearchProgress shown;
} SearchJob;

// Reads the options, loads the profile, the ROM and the start movie, and plays that. Close the job either
// way.
bool search_job_open(SearchJob *job, const Call *call, const char *profile_path, Error *error);
// The same, but the game is that of `movie`, cut where the start movie ends.
bool search_job_open_movie(SearchJob *job, const Call *call, const char *profile_path, const char *movie,
                           Error *error);
void search_job_close(SearchJob *job);

// Searches job->task.problem, into job->result. From here on Ctrl-C stops the search, not the program.
bool search_job_run(SearchJob *job, Error *error);

// Writes the result, if it deserves that, serves --report and --verify, and prints the outcome.
Status search_job_finish(SearchJob *job, Error *error);

// Parts of the above, for commands that go their own way.

// The options to search with: the time that is left, and Ctrl-C caught from here on.
SearchOptions search_job_begin(const SearchJob *job);
// Refuses a further output that is one of the job's inputs, or cannot be written. `path` may be NULL.
bool search_job_check_output(const SearchJob *job, const char *path, Error *error);
// False on the ranks that print and write nothing.
bool search_job_leads(const SearchJob *job);
// Whether the result is one to write.
bool search_job_keeps_route(const SearchJob *job);
// Takes the progress line off the terminal.
void search_job_clear_progress(SearchJob *job);
// Prints what the user should know about the search and the movie that was written.
void search_job_warn(const SearchJob *job);
// The last two lines of an outcome. `frames` are those of the output, after the start movie's.
void search_job_print_effort(const SearchJob *job);
void search_job_print_written(const SearchJob *job, size_t frames);
// What to tell a user who has interrupted the search.
const char *search_job_resume_advice(const SearchJob *job);
// Serves --report. `report` holds what only the command knows, such as an old movie, and may be all zero.
bool search_job_report(const SearchJob *job, Report report, Error *error);
// Serves --verify, for the movie that has been written. STATUS_NO is a desync.
Status search_job_verify(const SearchJob *job, Error *error);
