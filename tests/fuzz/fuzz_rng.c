// Any text as a game's generator and events. Its first event is played, and then searched.
#include "fuzz.h"
#include "workbench/rng/story.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    Rules *rules = rng_rules_from_script(script_parse("rng.lua", data, size, &error), &error);
    if (!rules) {
        return 0;
    }
    Word words[] = {{.name = (char *)rules->events[0].name},
                    {.name = (char[]){"want"}, .value = (char[]){"state & 1"}}};
    Scenario scenario = {.rules = rules, .words = words, .word_count = COUNT_OF(words), .start = {true, 1}};
    Story played = {0};
    Story outline = {0};
    const bool playable = story_play(&played, &scenario, (const char *[]){NULL}, &error);
    scenario.start.known = false;
    if (playable && story_outline(&outline, &scenario, &error)) {
        const FindOptions options = {.last = rules->generator.size > 1024 ? 1023 : 1, .threads = 1};
        story_find(&outline, &options, &(Findings){0}, &error);
    }
    story_free(&played);
    story_free(&outline);
    rng_rules_free(rules);
    return 0;
}
