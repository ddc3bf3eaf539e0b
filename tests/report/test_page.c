// Whole pages, as headless Chromium shows them.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "movie/game.h"
#include "report/report.h"
#include "support/support.h"

typedef struct {
    Game *game;
    Profile *profile;
    Report report;
} Subject;

static Subject open_subject(const char *rom, const char *movie, const char *position) {
    Error error;
    Subject subject = {0};
    write_text("subject.lua", format_text("return { goal = '0', inputs = { '' }, %s }", position));
    assert_ok(subject.profile = profile_load("subject.lua", NULL, &error), error);
    assert_ok(subject.game = game_open(&(GameRequest){.rom = rom, .movie = movie}, &error), error);
    subject.report = (Report){.title = "A route",
                              .spec = &subject.game->spec,
                              .profile = subject.profile,
                              .route = {subject.game->movie.inputs, subject.game->movie.frames}};
    return subject;
}

static Subject open_demo(void) {
    assert_int_equal(shell("frameshave demo --files .").status, 0);
    return open_subject("demo.nes", "demo.fm2", "position = { 'u8[$10]', 'u8[$11]' }");
}

static void write_page(Subject *subject) {
    Error error;
    assert_ok(report_write(&subject->report, "page.html", &error), error);
    profile_free(subject->profile);
    game_close(subject->game);
}

// Loads page.html and returns what a JavaScript expression gives there, its parts joined by bars.
static const char *probe(const char *expression) {
    write_text("probe.js",
               format_text("const all = selector => [...document.querySelectorAll(selector)];\n"
                           "const text = selector => all(selector).map(node => node.textContent).join(';');\n"
                           "const pixel = (id, x, y) => {\n"
                           "  const copy = new OffscreenCanvas(1, 1).getContext('2d');\n"
                           "  copy.drawImage(byId(id), -x, -y);\n"
                           "  return [...copy.getImageData(0, 0, 1, 1).data];\n"
                           "};\n"
                           "const answer = document.body.dataset.drawn && [%s].join('|');\n"
                           "document.documentElement.textContent = 'BEGIN' + answer + 'END';\n",
                           expression));
    const Outcome outcome = shell(
        "{ cat page.html; echo '<script>'; cat probe.js; echo '</script>'; } >probe.html; "
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --user-data-dir=\"$PWD/browser\" --window-size=1200,900 "
        "--enable-logging=stderr %s --dump-dom \"file://$PWD/probe.html\"",
        geteuid() == 0 ? "--no-sandbox" : "");
    if (outcome.status == 127) {
        print_message("chromium is not installed\n");
        skip();
    }
    const char *complaint = strstr(outcome.err, "CONSOLE");
    const char *begin = strstr(outcome.out, ">BEGIN");
    if (complaint || !begin) {
        fail_with(complaint ? complaint : outcome.err, __FILE__, __LINE__);
    }
    begin += strlen(">BEGIN");
    return format_text("%.*s", (int)(strstr(begin, "END<") - begin), begin);
}

#define SECTIONS "all('section:not([hidden])').map(section => section.id)"

static void a_page_shows_every_part(void **state) {
    (void)state;
    enum { WAIT = 7, FIRST = 5 };
    Subject subject = open_demo();
    const ReportRun route = subject.report.route;
    static Input old[1000];
    memcpy(old + WAIT, route.inputs, route.frames * sizeof(Input));
    ReportSample samples[3000];
    for (uint32_t i = 0; i < COUNT_OF(samples); i++) {
        samples[i] = (ReportSample){(i + 1) * 0.01, (i + 1) * 10, 64, i / 5, NAN};
    }
    const float scores[] = {0, NAN, 1, 2, 3, 8};
    subject.report.old = (ReportRun){old, route.frames + WAIT};
    subject.report.first_frame = FIRST;
    subject.report.samples = samples;
    subject.report.sample_count = COUNT_OF(samples);
    subject.report.heat_maps =
        &(ReportHeatMap){"Move 1", {"angle", 0, 8, 3, 16}, {"power", 10, 5, 2, 15}, scores};
    subject.report.heat_map_count = 1;
    write_page(&subject);
    // The demo's hero is at 106, 176 after frame 200, and about 8 pixels wide and high.
    assert_string_equal(
        probe(SECTIONS ", text('.figure b'), text('#progress h3'), leads[40], leads.at(-1),"
                       "(cursor.move(200 - data.first), text('#where').replace(/, \\d+ ahead/, '')),"
                       "(marker => Math.hypot(marker.cx.baseVal.value - 106, marker.cy.baseVal.value - 176) "
                       "< 16)(all('circle.new')[0]),"
                       "all('#stage image, #stage path.new[d^=M], #stage path.old[d^=M]').length,"
                       "(cursor.move(14), all('circle.old')[0].getAttribute('visibility')),"
                       "data.scenes.every(scene => scene.placement.found),"
                       "pixel('heat-map', 500, 250), pixel('heat-map', 950, 20), "
                       "performance.getEntriesByType('resource').length"),
        "route,gained,inputs,heat,progress|667;674;7;30,000|Frame reached;States kept;Steps a second|7|7|"
        "frame 200 at 106, 176|true|3|visible|true|14,16,22,255|255,224,71,255|0");
}

static void the_roll_shows_the_inputs_and_gains_lead_to_their_frames(void **state) {
    (void)state;
    Subject subject = open_demo();
    Input inputs[100] = {0};
    for (size_t i = 50; i < COUNT_OF(inputs); i++) {
        inputs[i] = PAD_RIGHT | (i == 99 ? INPUT_RESET : 0);
    }
    subject.report.route = (ReportRun){inputs, COUNT_OF(inputs)};
    subject.report.gains = (ReportGain[]){{20, 3}, {60, -1}};
    subject.report.gain_count = 2;
    write_page(&subject);
    assert_string_equal(
        probe("route.buttons.map(button => button.name + ' ' + button.edges), pixel('roll', 300, 12),"
              "pixel('roll', 800, 12), text('#gains button'), leads[19], leads[20],"
              "(all('#gains button')[1].click(), text('#where').replace(/ at [^,]*, \\d+/, ''))"),
        "Right 50,100,Reset 99,100|20,23,31,255|255,197,61,255|+3 at frame 20;-1 at frame 60|0|3|frame 60, 2 "
        "ahead");
}

static void text_stays_text(void **state) {
    (void)state;
    Subject subject = open_demo();
    subject.report.title = "</script><b id=x>@data@ & \"\\ \xE2\x80\xA8\xC3\xA9";
    subject.report.facts = (ReportFact[]){{"<!--<script>", "<img id=x src=x>"}, {"Author", "Ren\xE9"}};
    subject.report.fact_count = 2;
    subject.report.heat_maps =
        &(ReportHeatMap){"<i id=x>", {"<u id=x>", 0, 1, 1, 0}, {"y", 0, 0, 1, 0}, &(float){NAN}};
    subject.report.heat_map_count = 1;
    subject.report.route.frames = 0;
    write_page(&subject);
    assert_string_equal(probe("all('#x').length, encodeURI(text('h1')), text('dt, dd').replace(/</g, "
                              "'[').replace(/>/g, ']')," SECTIONS),
                        "0|%3C/script%3E%3Cb%20id=x%3E@data@%20&amp;%20%22%5C%20%E2%80%A8%C3%A9|"
                        "System;NES;[!--[script];[img id=x src=x];Author;Ren\xC3\xA9|heat");
}

static void a_page_needs_no_position(void **state) {
    (void)state;
    Subject subject = open_demo();
    subject.report.profile = NULL;
    subject.report.first_frame = 5000;
    write_page(&subject);
    assert_string_equal(probe("all('#stage image').length, all('#stage path').length, text('#where')"),
                        "1|0|frame 666");
}

static void a_long_movie_makes_a_small_page(void **state) {
    (void)state;
    enum { FRAMES = 100000 };
    static Input inputs[FRAMES];
    Random random = {3};
    for (size_t i = 1; i < FRAMES; i++) {
        inputs[i] = random_below(&random, 8) == 0 ? random_next(&random) & (PAD_A | PAD_LEFT | PAD_RIGHT)
                                                  : inputs[i - 1];
    }
    Subject subject = open_demo();
    subject.report.route = (ReportRun){inputs + 100, FRAMES - 100};
    subject.report.old = (ReportRun){inputs, FRAMES};
    write_page(&subject);
    assert_true(read_bytes("page.html").size < 2 << 20);
    assert_string_equal(probe("route.x.length, old.y.length, leads.at(-1)," SECTIONS),
                        "99900|100000|100|route,gained,inputs");
}

static void long_texts_and_large_heat_maps_are_cut_short(void **state) {
    (void)state;
    enum { SIDE = 512 };
    static float scores[SIDE * SIDE];
    const ReportAxis axis = {"x", 0, 1, SIDE, 0};
    Subject subject = open_demo();
    subject.report.route.frames = 0;
    subject.report.facts = (ReportFact[]){{"Whole", format_text("%2000s", "a")},
                                          {"Cut", format_text("%2001s", "bc")},
                                          {"Cut between letters", format_text("%2001s", "d\xC3\xA9")}};
    subject.report.fact_count = 3;
    subject.report.heat_maps = (ReportHeatMap[]){
        {"Move 1", axis, axis, scores}, {"Move 2", axis, axis, scores}, {"Move 3", axis, axis, scores}};
    subject.report.heat_map_count = 3;
    write_page(&subject);
    const char *page = (const char *)read_bytes("page.html").data;
    assert_contains(page, format_text("\"%2000s\"", "a"));
    assert_contains(page, format_text("\"%2000s\"", "b"));
    assert_contains(page, format_text("\"%1999s\"", "d"));
    assert_true(strstr(page, "\"Move 2\"") && !strstr(page, "\"Move 3\""));
}

// Nova counts in sixteenths of a pixel from the start of a room, and the first level has three wide rooms.
static void a_scrolling_game_gets_a_map_of_each_room(void **state) {
    (void)state;
    Subject subject = open_subject(corpus_path("games/nova.nes"), corpus_path("nova/anypercent.fm2"),
                                   "position = { 'u16[$25]', 'u8[$27] * 256 + u8[$28]' }");
    subject.report.first_frame = 90;
    subject.report.route.frames = 1867;
    write_page(&subject);
    assert_string_equal(
        probe("data.scenes.map(scene => scene.box[2] > 1000 && 1 / scene.placement.scale[0])"), "16,16,16");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_page_shows_every_part),
        cmocka_unit_test(the_roll_shows_the_inputs_and_gains_lead_to_their_frames),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(a_page_needs_no_position),
        cmocka_unit_test(a_long_movie_makes_a_small_page),
        cmocka_unit_test(long_texts_and_large_heat_maps_are_cut_short),
        cmocka_unit_test(a_scrolling_game_gets_a_map_of_each_room),
    };
    return RUN_TESTS(tests);
}
