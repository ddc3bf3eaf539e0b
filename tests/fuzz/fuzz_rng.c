// Any text as a game's generator and events. Its first event is played, and then searched.
#include "fuzz.h"
#include "workbench/rng/scenario_run.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    RngRules *rules = rng_rules_from_script(script_parse("rng.lua", data, size, &error), &error);
    if (!rules) {
        return 0;
    }
    ScenarioWord words[] = {{.name = (char *)rules->events[0].name},
                            {.name = (char[]){"want"}, .value = (char[]){"state & 1"}}};
    Scenario scenario = {.rules = rules, .words = words, .word_count = COUNT_OF(words), .start = {true, 1}};
    ScenarioRun played = {0};
    ScenarioRun outline = {0};
    const bool playable = scenario_run_play(&played, &scenario, (const char *[]){NULL}, &error);
    scenario.start.known = false;
    if (playable && scenario_run_prepare_search(&outline, &scenario, &error)) {
        const FindOptions options = {.last = rules->generator.size > 1024 ? 1023 : 1, .threads = 1};
        scenario_run_find(&outline, &options, &(FindResults){0}, &error);
    }
    scenario_run_free(&played);
    scenario_run_free(&outline);
    rng_rules_free(rules);
    return 0;
}
