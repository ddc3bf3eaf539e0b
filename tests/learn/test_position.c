// The search for the player's x and y, against the demo cartridge's source and the corpus's games.
#include <stdlib.h>

#include "search/learn/position.h"
#include "search/workspace.h"
#include "support/expect.h"

static const Input inputs[] = {
    0,     PAD_LEFT,         PAD_RIGHT,         PAD_A,    PAD_LEFT | PAD_A, PAD_RIGHT | PAD_A,
    PAD_B, PAD_LEFT | PAD_B, PAD_RIGHT | PAD_B, PAD_START};

static FoundPosition find(const char *rom, const char *movie, uint32_t input_count, SearchOptions options) {
    Error error;
    Workspace workspace;
    Game *game = game_open(&(GameRequest){.rom = rom, .movie = movie}, &error);
    assert_ok(game && workspace_open(&workspace, game, &options, &error), error);
    FoundPosition found;
    const PositionQuery query = {workspace.start, inputs, input_count, POSITION_PATIENCE};
    assert_ok(position_find(&workspace.pool, &query, &found, &error), error);
    workspace_close(&workspace);
    return found;
}

static void assert_position(FoundPosition found, const char *x, const char *y) {
    assert_string_equal(found.axes[0].text, x);
    assert_string_equal(found.axes[1].text, y);
}

static void threads_and_lanes_change_nothing(void **state) {
    (void)state;
    shell("frameshave demo --files .");
    const FoundPosition one = find("demo.nes", NULL, 6, (SearchOptions){.threads = 1, .lanes = 16});
    const FoundPosition other = find("demo.nes", NULL, 6, (SearchOptions){.threads = 2, .lanes = 32});
    assert_position(one, "u8[$10]", "u8[$11]");
    assert_position(other, "u8[$10]", "u8[$11]");
    assert_int_equal(one.places, other.places);
    assert_int_equal(one.steps, other.steps);
}

static void a_y_that_never_moves_is_found_too(void **state) {
    (void)state;
    shell("frameshave demo --files . && head -n 40 demo.fm2 > start.fm2");
    assert_position(find("demo.nes", "start.fm2", 3, (SearchOptions){0}), "u8[$10]", "u8[$11]");
}

static void a_profile_takes_what_was_found(void **state) {
    (void)state;
    shell("frameshave demo --files . && echo 'return {}' > p.lua");
    Error error;
    Profile *profile = profile_load("p.lua", NULL, &error);
    assert_ok(profile, error);
    FoundPosition found = find("demo.nes", NULL, 1, (SearchOptions){0});
    assert_false(position_is_found(&found));
    assert_ok(position_adopt(profile, &found, &error), error);
    assert_int_equal(profile->position_count, 0);
    found = find("demo.nes", NULL, 6, (SearchOptions){0});
    assert_ok(position_adopt(profile, &found, &error), error);
    assert_int_equal(profile->position_count, 2);
    static const uint8_t ram[] = {[0x10] = 5, [0x11] = 7};
    assert_int_equal(expr_value(profile->position[1], &(ExprContext){.bytes = ram, .size = sizeof ram}), 7);
    profile_free(profile);
}

static FoundPosition find_in_corpus(const char *game, const char *movie) {
    return find(corpus_path(format_text("games/%s.nes", game)), movie ? corpus_path(movie) : NULL,
                COUNT_OF(inputs), (SearchOptions){0});
}

static void it_waits_for_control(void **state) {
    (void)state;
    const FoundPosition between_rooms = find_in_corpus("driar", "problems/driar-room-2.bk2");
    assert_position(between_rooms, "u8[$20]", "u8[$21]");
    assert_true(between_rooms.waited >= 200);
    assert_position(find_in_corpus("driar", NULL), "u8[$20]", "u8[$21]"); // behind a title that wants Start
}

static void it_takes_no_heading_and_no_other_object(void **state) {
    (void)state;
    // $396 is the rope's y.
    assert_string_equal(find_in_corpus("streemerz", "starts/streemerz.fm2").axes[1].text, "u8[$393]");
    // The player's car is drawn in one place. $2E is its heading, and $372 belongs to something that it
    // passes.
    const FoundPosition race = find_in_corpus("f-ff", "starts/f-ff.fm2");
    assert_string_not_equal(race.axes[0].text, "s8[$2E]");
    assert_string_equal(race.axes[1].text, "0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_and_lanes_change_nothing),
        cmocka_unit_test(a_y_that_never_moves_is_found_too),
        cmocka_unit_test(a_profile_takes_what_was_found),
        cmocka_unit_test(it_waits_for_control),
        cmocka_unit_test(it_takes_no_heading_and_no_other_object),
    };
    return RUN_TESTS(tests);
}
