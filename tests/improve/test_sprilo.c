// Sprilo, if the corpus is there.
#include "support/expect.h"

#define GAME SOURCE_DIR "/games/sprilo/"

// All four tracks, three laps each, on Hard.
static void the_sprilo_record_finishes(void **state) {
    (void)state;
    const char *rom = corpus_path("games/sprilo.nes");
    const Outcome finishes =
        shell("frameshave play %s " GAME "anypercent.fm2 --frames 4700 --watch-out log.csv "
              "--watch 'u8[$16] == 3 and u8[$0A] == $F0' --watch 'u8[$24]' >/dev/null && "
              "grep ',1,[0-9][0-9][0-9]' log.csv | cut -d, -f4 | uniq | tr -d '\\r' | xargs",
              rom);
    assert_string_equal(finishes.out, "146 184 118 127\n");
}

static void the_published_race_gains_and_the_rest_still_syncs(void **state) {
    (void)state;
    const json_t *result =
        shell_json("frameshave improve " GAME "improve.lua %s --rom %s --start %s -o out.fm2 "
                   "--width 100 --passes 2 --threads 1 --json",
                   corpus_path("sprilo/anypercent.fm2"), corpus_path("games/sprilo.nes"),
                   corpus_path("sprilo/race1-start.fm2"));
    assert_int_equal(json_field(result, "before"), 1271);
    assert_in_range(json_field(result, "after"), 1267, 1270);
    assert_int_equal(json_field(result, "length"), 4574 - 1271 + json_field(result, "after"));
    assert_string_equal(json_string_value(json_object_get(result, "rest")), "in_sync");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sprilo_record_finishes),
        cmocka_unit_test(the_published_race_gains_and_the_rest_still_syncs),
    };
    return RUN_TESTS(tests);
}
