// How the rng commands show events, runs and the results of a search.
#pragma once

#include "workbench/rng/story.h"

// The event's results, with "draws", "state" and "wishes".
json_t *story_event_json(const Story *story, size_t chapter);
void story_print_event(const Story *story, size_t chapter);

void story_print(const Story *story, bool each_draw);
void story_print_json(const Story *story, bool each_draw);

// Results are printed as they come, as JSON too.
typedef struct {
    const Story *story;
    bool json;
    uint64_t printed;
} FindPrinter;

FindVisitor find_print_result;
void find_print_end(const FindPrinter *printer, const Findings *findings, double seconds);

// The settings and events of a game. It compiles them all, so it also checks the file.
json_t *rules_json(Rules *rules, Error *error);
void rules_print(json_t *description);
