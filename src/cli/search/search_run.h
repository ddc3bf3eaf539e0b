// What the commands that search have in common: their options, the progress line, and the way from a result
// to a movie, a report and a verdict.
//
//     SearchCommand command;
//     Status status = STATUS_BAD_INPUT;
//     if (search_command_open(&command, call, profile_path, error) && search_command_run(&command, error)) {
//         status = search_command_finish(&command, error);
//     }
//     search_command_close(&command);
#pragma once

#include "cli/command.h"
#include "cli/options/game.h"
#include "report/report.h"
#include "search/job.h"

// Use them together with game_options and symbol_options.
extern const Option search_options[];

typedef struct {
    const Call *call;
    SearchJob job;
    GameLists lists; // these three are for the job's request
    Symbols symbols;
    Cluster *cluster;
    bool output_is_scratch; // it is written only to be replayed
    json_t *fields;         // printed with --json; a command may add its own

    // A command may also set these before search_command_finish.
    const char *details; // lines that follow the route's
    const char *why;     // no route was found, in place of the usual reason and advice
    Report report;

    ReportLog log;        // kept only for --report
    uint32_t best_frames; // of the best route so far, if the search's progress does not tell it
    json_t *best_routes;  // an object for each time that the best route got shorter

    bool is_watched; // on a terminal
    bool shows_progress;
    double shown_at;
    SearchProgress shown;
} SearchCommand;

// Reads the options, loads the profile, the ROM and the start movie, and plays that. Close the command either
// way.
bool search_command_open(SearchCommand *command, const Call *call, const char *profile_path, Error *error);
// The same, for a request that has only its `profile`, `whole` and `game.rom`. Each may be NULL.
bool search_command_open_files(SearchCommand *command, const Call *call, JobRequest request, Error *error);
void search_command_close(SearchCommand *command);

// Runs job_search. From here on Ctrl-C stops the search, not the program.
bool search_command_run(SearchCommand *command, Error *error);

// Writes the result, if it deserves that, serves --report and --verify, and prints the outcome.
Status search_command_finish(SearchCommand *command, Error *error);

// Parts of the above, for commands that go their own way.

// The options to search with: the time that is left, and Ctrl-C caught from here on.
SearchOptions search_command_begin(const SearchCommand *command);
// Refuses a further output that is one of the job's inputs, or cannot be written. `path` may be NULL.
bool search_command_check_output(const SearchCommand *command, const char *path, Error *error);
// Takes the progress line off the terminal.
void search_command_clear_progress(SearchCommand *command);
// Prints what the user should know about the search and the movie that was written.
void search_command_warn(const SearchCommand *command);
// Why a search that found no route has ended.
const char *search_command_what_ended_it(const SearchResult *result);
// The last two lines of an outcome. `frames` are those of the output, after the start movie's.
void search_command_print_effort(const SearchCommand *command);
void search_command_print_written(const SearchCommand *command, size_t frames);
// What to tell a user who has interrupted the search.
const char *search_command_resume_advice(const SearchCommand *command);
// Adds the search's progress to the report's charts.
void search_command_log(SearchCommand *command, const SearchProgress *progress);
// Serves --report. `report` holds what only the command knows, such as an old movie, and may be all zero. Its
// `ending` is what to say after "because" if the search ran to its own end.
bool search_command_report(SearchCommand *command, Report report, Error *error);
// Serves --verify, for the movie that has been written. STATUS_NO is a desync.
Status search_command_verify(const SearchCommand *command, Error *error);
