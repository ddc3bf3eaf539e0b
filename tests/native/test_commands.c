#include <png.h>

#include "native/game/rules.h"
#include "native/gems.h"

#define SEARCH "frameshave search p.lua --threads 1 --rom " GEMS

// Going there and back with a jump each way loses no frame.
static const int shortest = 21 - FIRST_X + 21 - 4;

static void refuse(const char *line, const char *message) {
    const Outcome outcome = shell("%s", line);
    assert_contains(outcome.err, message);
    assert_int_equal(outcome.status, 2);
}

static void a_route_is_found_and_plays_in_each_format(void **state) {
    (void)state;
    gems_write_profile("", "");
    assert_int_equal(json_field(shell_json(SEARCH " -o route.csv --json"), "frames"), shortest);
    assert_contains(buffer_text(&(Buffer[]){read_bytes("route.csv")}[0]), "frame,A,Left,Right\n0,");
    assert_int_equal(shell(SEARCH " --threads 2 --lanes 1 -o other.csv && cmp route.csv other.csv").status,
                     0);
    const Outcome played = shell("frameshave convert route.csv route.bk2 && frameshave play " GEMS
                                 " route.bk2 --profile p.lua -w gems -w luck --screenshot end.png");
    assert_contains(played.out, "gems = 2");
    assert_contains(played.out, "luck = 946685800"); // the year 2000, and process 1000

    png_image image = {.version = PNG_IMAGE_VERSION};
    uint8_t pixels[8][LAST_X + 1][3];
    assert_true(png_image_begin_read_from_file(&image, "end.png"));
    assert_int_equal(image.width * image.height, 8 * (LAST_X + 1));
    image.format = PNG_FORMAT_RGB;
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    assert_memory_equal(pixels[0][gem_places[1]], "\xFF\xFF\x00", 3);
    assert_memory_equal(pixels[0][0], "\x00\x00\xFF", 3);

    assert_contains(shell("frameshave ram " GEMS
                          " route.csv --profile p.lua --filter '0: new == 3' --filter '3: new == 6' "
                          "--filter '%d: new == 4'",
                          shortest - 1)
                        .out,
                    "hero");
}

static void buttons_may_set_variables_and_improve_gains(void **state) {
    (void)state;
    gems_write_profile(
        "buttons = { Left = 'pad = 1', Right = 'pad = 2', A = 'u8[pad] = 4' }, start = 'hero.x = 15'",
        "goal = 'gems == 1'");
    write_text("slow.csv", "\xEF\xBB\xBF"
                           "Frame;right\r\n0;x\r\n1;\r\n2;1\r\n3;0\r\n\r\n4;X\r\n5;X\r\n6;X\r\n7;X\r\n");
    const json_t *result =
        shell_json("frameshave improve p.lua slow.csv --threads 1 --rom " GEMS " -o fast.csv --json");
    assert_int_equal(json_field(result, "before"), 8);
    assert_int_equal(json_field(result, "after"), 6);
}

static void learn_finds_the_hero(void **state) {
    (void)state;
    gems_write_profile("buttons = { Left = 'pad = 1', Right = 'pad = 2', A = 'pad = 4' }", "");
    const json_t *found = shell_json("frameshave learn " GEMS " --profile p.lua --json");
    const json_t *watch = json_object_get(
        shell_json("frameshave play " GEMS " --profile p.lua --frames 0 -w 'addr(hero.x)' --json"), "watch");
    assert_int_equal(json_field(json_object_get(found, "x"), "address"),
                     json_integer_value(json_array_get(watch, 0)));
}

static void a_stripped_program_runs_by_its_imports(void **state) {
    (void)state;
    gems_write_profile("", "");
    refuse(SEARCH "_stripped -o x.csv", "is stripped, and imports no function 'play_frame'");
    gems_write_profile("frame = 'SDL_Delay', skip = 'SDL_RenderPresent'", "");
    refuse(SEARCH "_stripped -o x.csv", "The program is stripped");
    write_text(
        "bare.lua",
        "return { program = { frame = 'SDL_Delay', skip = 'SDL_RenderPresent', buttons = { 'Right' } } }");
    write_text("walk.csv", "frame,Right\n0,X\n1,X\n2,X\n3,X\n");
    const json_t *found = shell_json("frameshave ram " GEMS "_stripped walk.csv --profile bare.lua --json "
                                     "--filter '0: new == 3' --filter '1: new == 4' --filter '3: new == 6'");
    assert_true(json_array_size(json_object_get(found, "addresses")) > 0);
}

static void a_skip_that_changes_play_is_named(void **state) {
    (void)state;
    gems_write_profile("skip = { 'draw', 'blow_wind', 'SDL_Delay' }", "goal = 'gems == 1'");
    refuse(SEARCH " --define habit=wind -o windy.csv", "skipping blow_wind changes how gems plays");
    assert_int_not_equal(shell("test -e windy.csv").status, 0);
}

static void the_users_files_are_left_alone(void **state) {
    (void)state;
    gems_write_profile("", "");
    write_text("kept.txt", "mine");
    write_text("also-kept.txt", "mine");
    write_text("walk.csv", "frame,Right\n0,X\n1,X\n2,X\n3,X\n");
    const Outcome outcome =
        shell("cp " GEMS " . && frameshave play gems walk.csv --profile p.lua --define habit=write "
              "-w hero.x && cat kept.txt also-kept.txt");
    assert_contains(outcome.out, "hero.x = 6 ($06)\nminemine");
}

static void what_cannot_run_is_refused_with_advice(void **state) {
    (void)state;
    gems_write_profile("", "rom = '" GEMS "'");
    refuse("frameshave search p.lua -o x.csv", "name the program on the command line");
    refuse("frameshave play " GEMS, "--profile");
    refuse(SEARCH " -o x.fm2", "written as .csv");
    refuse(SEARCH " -o x.p1r", "has no `save`");
    refuse(SEARCH " --define habit=counter -o x.csv", "does not play the same after a save and a load");
    refuse(SEARCH " --define habit=thread -o x.csv", "it starts a thread");
    refuse("frameshave search p.lua --rom p.lua -o x.csv", "not a Linux program");
    refuse("frameshave search p.lua --rom " BUILD_DIR "/libnative_agent.so -o x.csv",
           "linked statically, or is a library");
    static const char *const faults[][2] = {
        {"frame = 'play_fram'",
         "p.lua:1: program.frame: gems has no function 'play_fram'; did you mean 'play_frame'?"},
        {"start = 'hero = 1 2'", "program.start"},
        {"start = 'pad = 256'", "256"},
        {"buttons = { A = 'Spacebar' }", "SDL has no key 'Spacebar'"},
        {"frame = 'save_file'", "without calling the function that ends a frame"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        gems_write_profile(faults[i][0], "");
        refuse(SEARCH " -o x.csv", faults[i][1]);
    }
    gems_write_profile("replace = { SDL_CreateThread = 1 }", "");
    assert_int_equal(
        shell("frameshave play " GEMS " --profile p.lua --define habit=thread --frames 2").status, 0);
}

// Laid out by hand from SDLPoP's doc/replay_format.txt.
static void prince_movies_are_read(void **state) {
    (void)state;
    static const char replay[] = "P1R\0\0\x66\x02"
                                 "12345678"
                                 "\0"
                                 "\x03"
                                 "PoP"
                                 "\x02\0\0\0"
                                 "ss"
                                 "\0\0\0\0"
                                 "\x01\0\0\0"
                                 "o"
                                 "\0\0\0\0"
                                 "\0\0\0\0"
                                 "\0\0\0\0"
                                 "\x04\0"
                                 "seed"
                                 "\x04\0\0\0"
                                 "\x03\x1D\x24\x40";
    write_bytes("a.p1r", replay, sizeof replay - 1);
    write_bytes("cut.p1r", replay, sizeof replay - 2);
    write_text("b.sol", "|.|LR...|\r\n|.|.RUDS|\r\n|r|...D.|\r\n|.|.....|");
    assert_string_equal(
        shell("frameshave convert a.p1r a.sol > log && frameshave convert a.p1r a.csv > log && "
              "frameshave convert b.sol b.csv > log && cmp a.csv b.csv && cat a.sol")
            .out,
        "|.|L....|\n|.|.RU.S|\n|r|...D.|\n|.|.....|\n");
    refuse("frameshave convert cut.p1r x.csv", "cut short");
    refuse("frameshave convert b.sol x.p1r", "only SDLPoP can write");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_route_is_found_and_plays_in_each_format),
        cmocka_unit_test(buttons_may_set_variables_and_improve_gains),
        cmocka_unit_test(learn_finds_the_hero),
        cmocka_unit_test(a_stripped_program_runs_by_its_imports),
        cmocka_unit_test(a_skip_that_changes_play_is_named),
        cmocka_unit_test(the_users_files_are_left_alone),
        cmocka_unit_test(what_cannot_run_is_refused_with_advice),
        cmocka_unit_test(prince_movies_are_read),
    };
    return RUN_TESTS(tests);
}
