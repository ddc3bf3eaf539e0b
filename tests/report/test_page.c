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

typedef struct {
    int width;
    int height;
} Screen;

static const Screen desktop = {1200, 900};
static const Screen phone = {375, 667};

// Loads page.html and returns what a JavaScript expression gives there, its parts joined by bars. The page is
// in a frame, because Chromium makes no window as narrow as a phone.
static const char *probe_on(Screen screen, const char *expression) {
    write_text(
        "probe.js",
        format_text(
            "const all = selector => [...document.querySelectorAll(selector)];\n"
            "const text = selector => all(selector).map(node => node.textContent).join(';');\n"
            "const pixel = (id, x, y) => {\n"
            "  const copy = new OffscreenCanvas(1, 1).getContext('2d');\n"
            "  copy.drawImage(byId(id), -x, -y);\n"
            "  return [...copy.getImageData(0, 0, 1, 1).data];\n"
            "};\n"
            "const press = (node, key, shiftKey) => node.dispatchEvent(\n"
            "  new KeyboardEvent('keydown', {key, shiftKey, bubbles: true, cancelable: true}));\n"
            "const within = (node, {left, top, right, bottom}) => (box => box.left >= left - 1 &&\n"
            "  box.top >= top - 1 && box.right <= right + 1 && box.bottom <= bottom + 1\n"
            ")(node.getBoundingClientRect());\n"
            "const wait = time => new Promise(done => setTimeout(done, time));\n"
            "(async () => parent.postMessage(document.body.dataset.drawn && [%s].join('|'), '*'))();\n",
            expression));
    write_text("screen.html", format_text("<script>onmessage = event => document.documentElement.textContent "
                                          "= 'BEGIN' + event.data + 'END'</script>"
                                          "<iframe src=probe.html width=%d height=%d></iframe>",
                                          screen.width, screen.height));
    const Outcome outcome = shell(
        "{ cat page.html; echo '<script>'; cat probe.js; echo '</script>'; } >probe.html; "
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --user-data-dir=\"$PWD/browser\" --window-size=1300,1100 "
        "--hide-scrollbars --virtual-time-budget=5000 --enable-logging=stderr %s --dump-dom "
        "\"file://$PWD/screen.html\"",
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

static const char *probe(const char *expression) {
    return probe_on(desktop, expression);
}

#define SECTIONS "all('section:not([hidden])').map(section => section.id)"

static void a_page_shows_every_part(void **state) {
    (void)state;
    enum { WAIT = 7, FIRST = 5 };
    Subject subject = open_demo();
    const ReportRun route = subject.report.route;
    static Input old[1000];
    memcpy(old + WAIT, route.inputs, route.frames * sizeof(Input));
    static ReportLog log;
    for (uint32_t i = 0; i < 3000; i++) {
        report_log_add(&log, (ReportSample){(i + 1) * 0.01, (uint64_t)(i + 1) * 10, 64, i / 5, NAN,
                                            i < 1000 ? 0 : 4000 - i});
    }
    const float scores[] = {0, NAN, 1, 2, 3, 8};
    subject.report.old = (ReportRun){old, route.frames + WAIT};
    subject.report.first_frame = FIRST;
    subject.report.log = &log;
    subject.report.heat_maps =
        &(ReportHeatMap){"Move 1", {"angle", 0, 8, 3, 16}, {"power", 10, 5, 2, 15}, scores};
    subject.report.heat_map_count = 1;
    write_page(&subject);
    // The demo's hero is at 106, 176 after frame 200, and about 8 pixels wide and high.
    assert_string_equal(
        probe(SECTIONS ", text('.figure b'), text('#progress h3'), leads[40], leads.at(-1),"
                       "(cursor.move(200 - data.first), text('#where').replace(/; \\d+ ahead/, '')),"
                       "(marker => Math.hypot(marker.cx.baseVal.value - 106, marker.cy.baseVal.value - 176) "
                       "< 16)(all('circle.new')[0]),"
                       "all('#stage image, #stage path.new[d^=M], #stage path.old[d^=M]').length,"
                       "(cursor.move(14), all('circle.old')[0].getAttribute('visibility')),"
                       "data.scenes.every(scene => scene.placement.found),"
                       "pixel('heat-map', 500, 250), pixel('heat-map', 940, 30), "
                       "performance.getEntriesByType('resource').length"),
        "route,inputs,gained,heat,progress|667;674;7;30,000|Best route, in frames;Frame reached;States "
        "kept;Steps a second|7|7|"
        "x 106, y 176|true|3|visible|true|14,16,22,255|255,224,71,255|0");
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
        probe("route.buttons.map(button => button.name + ' ' + button.edges), pixel('roll', 300, 28),"
              "pixel('roll', 800, 28), text('#gains button'), leads[19], leads[20],"
              "(all('#gains button')[1].click(), byId('frame').value), text('#where').replace(/.*; /, '')"),
        "Right 50,100,Reset 99,100|20,23,31,255|255,197,61,255|+3 at frame 20;-1 at frame 60|0|3|60|2 ahead");
}

// The old movie waits for 7 frames before frame 40 of the new one, and holds B in its frames 100 and 101.
static Subject open_comparison(void) {
    enum { WAIT = 7, AT = 40 };
    static Input old[1000];
    Subject subject = open_demo();
    const ReportRun route = subject.report.route;
    memcpy(old, route.inputs, AT * sizeof(Input));
    memcpy(old + AT + WAIT, route.inputs + AT, (route.frames - AT) * sizeof(Input));
    old[100] |= PAD_B;
    old[101] |= PAD_B;
    static const ReportGain gain = {AT, WAIT};
    subject.report.old = (ReportRun){old, route.frames + WAIT};
    subject.report.gains = &gain;
    subject.report.gain_count = 1;
    return subject;
}

static void the_roll_lines_the_movies_up_and_marks_what_differs(void **state) {
    (void)state;
    Subject subject = open_comparison();
    write_page(&subject);
    // The strip above the rows has a column for each of 120 frames. Column 43 is saved, and 100 differs.
    assert_string_equal(probe("...(roll => [roll.saved, roll.added, roll.differs].map(marks => "
                              "[...marks.keys()].filter(i => marks[i])))(buildRoll()),"
                              "...[20, 43.5, 101].map(column => pixel('roll', Math.round(38 + column * "
                              "(byId('roll').width - 40) / 120), 20))"),
                        "40,41,42,43,44,45,46||100,101|0,0,0,0|95,220,140,255|217,140,255,255");
}

static void the_controls_move_the_cursor_and_the_race_runs_to_its_end(void **state) {
    (void)state;
    Subject subject = open_comparison();
    write_page(&subject);
    assert_string_equal(
        probe("(byId('frame').value = '1 00', byId('frame').onchange(), cursor.index),"
              "(byId('forward').click(), byId('forward').click(), byId('back').click(), cursor.index),"
              "(press(document.body, 'ArrowRight'), press(byId('play'), 'ArrowRight', true), cursor.index),"
              "(press(byId('frame'), 'ArrowLeft'), press(byId('frame'), 'ArrowDown'), byId('frame').value),"
              "(byId('frame').value = 'x', byId('frame').onchange(), byId('frame').value),"
              "(await wait(500), location.hash),"
              "(location.hash = '#300', await wait(500), cursor.index),"
              "(byId('next-gain').click(), cursor.index),"
              "(cursor.move(660), window.requestAnimationFrame = draw => setTimeout(() => "
              "draw(performance.now()), 16),"
              " byId('play').click(), await wait(1000), cursor.index), text('#play'), text('#where')"),
        "100|101|112|111|111|#111|300|40|673|Play|finished; the old movie has 0 to go");
}

// The position is far outside the picture at times, and gains lie before the first map and after the last.
static void every_gain_has_a_ring_and_a_label_inside_its_map(void **state) {
    (void)state;
    shell("frameshave demo --files .");
    Subject subject =
        open_subject("demo.nes", "demo.fm2", "position = { 'u8[$10]', 'u8[$11] + 900 * (frame == 300)' }");
    ReportGain gains[30] = {{0, 1}, {299, -2}, {300, 1000}};
    for (uint32_t i = 3; i < COUNT_OF(gains); i++) {
        gains[i] = (ReportGain){666 - 13 * (uint32_t)(COUNT_OF(gains) - 1 - i), 2};
    }
    subject.report.gains = gains;
    subject.report.gain_count = COUNT_OF(gains);
    write_page(&subject);
    const Screen screens[] = {desktop, phone};
    for (size_t i = 0; i < COUNT_OF(screens); i++) {
        assert_string_equal(
            probe_on(screens[i],
                     "all('#gains button:not([hidden])').length, text('#gains .more'),"
                     "(all('#gains .more')[0].click(), all('#gains button:not([hidden])').length),"
                     "all('#gains button').filter((button, i) => {"
                     "  button.scrollIntoView(); button.click();"
                     "  const ring = all('.gain').find(ring => ring.firstChild.textContent === "
                     "button.textContent);"
                     "  const free = {left: 0, top: byId('transport').offsetHeight, right: innerWidth, "
                     "bottom: innerHeight};"
                     "  return ring.lastChild.textContent === button.textContent.split(' ')[0] &&"
                     "    within(ring, all('#stage svg')[0].getBoundingClientRect()) &&"
                     "    within(byId('stage'), free) && within(byId('roll'), free);"
                     "}).length,"
                     "(cursor.move(0), all('.gain').find(ring => /1,000/.test(ring.textContent))"
                     "  .dispatchEvent(new MouseEvent('click', {bubbles: true})), cursor.index),"
                     "document.documentElement.scrollWidth <= innerWidth"),
            "25|Show all 30|30|30|300|true");
    }
}

// One bright cell among 2,000 columns, each side of it darker, on a map that has about 200 pixels.
static void a_narrow_heat_map_keeps_the_best_and_can_be_read_without_a_mouse(void **state) {
    (void)state;
    enum { COLUMNS = 2000 };
    static float scores[2 * COLUMNS];
    scores[1001] = 9.5F;
    scores[COLUMNS + 7] = 4;
    Subject subject = open_demo();
    subject.report.route.frames = 0;
    subject.report.heat_maps =
        &(ReportHeatMap){"Move 1", {"aim", 0, 1, COLUMNS, 0}, {"force", 10, 5, 2, 10}, scores};
    subject.report.heat_map_count = 1;
    subject.report.move_count = 12;
    write_page(&subject);
    assert_string_equal(
        probe_on(phone, "all('#best-shots button').length, text('#best-shots :nth-child(-n+2)'),"
                        "(all('#best-shots button')[1].click(), text('#heat-reading')),"
                        "(window.bright = [...Array(byId('heat-map').width - HEAT.right).keys()]"
                        "  .filter(x => String(pixel('heat-map', x, 280)) === '255,224,71,255')).length,"
                        "(byId('heat-map').onpointerdown({offsetX: bright[0] + 0.5, offsetY: 280}), "
                        "text('#heat-reading')),"
                        "(press(byId('heat-map'), 'ArrowUp'), press(byId('heat-map'), 'ArrowLeft'), "
                        "text('#heat-reading')),"
                        "/first 1 of 12 moves/.test(text('#heat-note')), "
                        "document.documentElement.scrollWidth <= innerWidth"),
        "10|aim 1001, force 10: 9.5;aim 7, force 15: 4|aim 7, force 15: 4|1|aim 1001, force 10: 9.5|"
        "aim 1000, force 15: about 0|true|true");
}

static void the_charts_cover_the_whole_search_and_a_sentence_says_why_it_ended(void **state) {
    (void)state;
    shell("frameshave demo --files .");
    const json_t *result = shell_json(
        "frameshave improve demo.nes demo.fm2 --width 20 --passes 2 -o a.fm2 --report page.html --json");
    assert_string_equal(
        probe("text('#ending'), text('.figure.new b, .figure.old b'), samples.at(-1).steps, samples[0].best, "
              "samples.at(-1).best,"
              "samples.every((sample, i) => i === 0 || sample.steps >= samples[i - 1].steps),"
              "samples.filter((sample, i) => i > 0 && sample.frame < samples[i - 1].frame).length > 0"),
        format_text("The search ended because it had made as many passes as --passes allows, or they had "
                    "stopped gaining."
                    "|%d;662|%lld|662|%d|true|true",
                    (int)json_field(result, "after"), (long long)json_field(result, "steps"),
                    (int)json_field(result, "after")));
    write_text("p.lua", "return { rom = 'demo.nes', inputs = '(Left|Right) + [A]', position = { 'u8[$10]', "
                        "'u8[$11]' }, goal = 'u8[$18] == 2' }");
    result = shell_json("frameshave search p.lua -o c.fm2 --width 256 --report page.html --json");
    assert_string_equal(
        probe("/wider passes/.test(text('#ending')), samples.at(-1).steps, samples.at(-1).best,"
              "samples.filter(sample => sample.best > 0).length > 1"),
        format_text("true|%lld|%d|true", (long long)json_field(result, "steps"),
                    (int)json_field(result, "frames")));
    write_text("p.lua", "return { rom = 'demo.nes', inputs = { 'Right' }, goal = 'false', max_frames = 30, "
                        "strategy = 'beam' }");
    assert_int_equal(shell("frameshave search p.lua -o b.fm2 --report lost.html").status, 1);
    assert_contains((const char *)read_bytes("lost.html").data,
                    "with no route to the goal, because it reached 'max_frames'.");
}

static void a_log_keeps_both_ends_and_no_long_gap(void **state) {
    (void)state;
    Random random = {5};
    static ReportLog log;
    double seconds = 0;
    for (uint64_t i = 1; i <= 200000; i++) {
        // Long stretches of quick samples, of slow ones, and of samples at one instant.
        seconds += (double)random_below(&random, 100) * (double)(i / 7000 % 3 * (i / 7000 % 3)) * 1e-4;
        report_log_add(&log, (ReportSample){.seconds = seconds, .steps = i});
        assert_int_equal(log.samples[log.count - 1].steps, i);
    }
    assert_int_equal(log.samples[0].steps, 1);
    for (size_t i = 1; i < log.count; i++) {
        assert_true(log.samples[i].seconds - log.samples[i - 1].seconds < seconds / 100);
    }
}

static void text_stays_text(void **state) {
    (void)state;
    Subject subject = open_demo();
    subject.report.title = "</script><b id=x>@data@ & \"\\ \xE2\x80\xA8\xC3\xA9";
    subject.report.facts = (ReportFact[]){{"<!--<script>", "<img id=x src=x>"}, {"Author", "Ren\xE9"}};
    subject.report.fact_count = 2;
    subject.report.ending = "<s id=x>";
    subject.report.heat_maps =
        &(ReportHeatMap){"<i id=x>", {"<u id=x>", 0, 1, 1, 0}, {"y", 0, 0, 1, 0}, &(float){1}};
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
    assert_string_equal(probe("all('#stage image').length, all('#stage path').length, byId('frame').value"),
                        "1|0|666");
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
                        "99900|100000|100|route,inputs,gained");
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
    assert_contains(page, format_text("\"%2000s\xE2\x80\xA6\"", "b"));
    assert_contains(page, format_text("\"%1999s\xE2\x80\xA6\"", "d"));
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
    // On a phone the map scrolls, and arrows say so until it is shown whole.
    assert_string_equal(probe_on(phone, "text('#window i:not([hidden])').length, (cursor.move(150), "
                                        "text('#window i:not([hidden])').length),"
                                        "(byId('fit').click(), text('#window i:not([hidden])').length)"),
                        "1|3|0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_page_shows_every_part),
        cmocka_unit_test(the_roll_shows_the_inputs_and_gains_lead_to_their_frames),
        cmocka_unit_test(the_roll_lines_the_movies_up_and_marks_what_differs),
        cmocka_unit_test(the_controls_move_the_cursor_and_the_race_runs_to_its_end),
        cmocka_unit_test(every_gain_has_a_ring_and_a_label_inside_its_map),
        cmocka_unit_test(a_narrow_heat_map_keeps_the_best_and_can_be_read_without_a_mouse),
        cmocka_unit_test(the_charts_cover_the_whole_search_and_a_sentence_says_why_it_ended),
        cmocka_unit_test(a_log_keeps_both_ends_and_no_long_gap),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(a_page_needs_no_position),
        cmocka_unit_test(a_long_movie_makes_a_small_page),
        cmocka_unit_test(long_texts_and_large_heat_maps_are_cut_short),
        cmocka_unit_test(a_scrolling_game_gets_a_map_of_each_room),
    };
    return RUN_TESTS(tests);
}
