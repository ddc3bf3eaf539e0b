// Two real programs, read while they run.
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "live/children.h"

#define HEADLESS                                                                                             \
    "export HOME=$PWD XDG_RUNTIME_DIR=$PWD QT_QPA_PLATFORM=offscreen SDL_VIDEODRIVER=dummy "                 \
    "SDL_AUDIODRIVER=dummy; "

static uint32_t state_after(int64_t draws) {
    uint32_t state = 12345;
    while (draws-- > 0) {
        state = state * 214013 + 2531011;
    }
    return state;
}

static void dosbox_shows_the_timer_and_three_draws_a_frame(void **state) {
    (void)state;
    assert_int_equal(shell("nasm -o PRINCE.COM " SOURCE_DIR "/tests/live/guest/prince.asm").status, 0);
    write_text("dosbox.conf", "[mixer]\nnosound=true\n[midi]\nmididevice=none\n[ipx]\nipx=false\n");
    const json_t *result =
        shell_json(HEADLESS "frameshave scan --json --game prince-of-persia --csv log.csv --limit 16 --time "
                            "60s -- dosbox -conf dosbox.conf PRINCE.COM");
    kill((int)json_field(result, "pid"), SIGKILL);
    assert_int_equal(json_field(json_object_get(result, "values"), "minutes"), 59);

    // A row may catch the program between its draws and its tick, but most find it at rest.
    Lines lines = {.rest = span_of(shell("tail -n +3 log.csv | cut -d, -f2,5,8").out)};
    size_t at_rest = 0;
    for (Span line; lines_next(&lines, &line);) {
        const int64_t rng = strtoll(span_cut(&line, ',').start, NULL, 10);
        const int64_t frames = strtoll(span_cut(&line, ',').start, NULL, 10);
        at_rest += rng == state_after(3 * (frames - 714)) && span_is(line, "3");
    }
    assert_int_equal(lines.number, 15);
    assert_true(at_rest >= 10);
    assert_contains(shell("frameshave rng identify --log log.csv").out, "prince-of-persia");
}

// Holds FCEUX still after two frames of the demo's movie, each until a file appears.
static const char pauses[] =
    "emu.speedmode('nothrottle')\n"
    "for _, frame in ipairs({200, 400}) do\n"
    "  while emu.framecount() <= frame do emu.frameadvance() end\n"
    "  io.stdout:write('paused\\n'); io.stdout:flush()\n"
    "  os.execute('until [ -e go' .. frame .. ' ] || ! kill -0 $PPID; do sleep 0.02; done')\n"
    "end\n";

static void await_pause(const Child *fceux) {
    while (strcmp(child_line(fceux), "paused\n") != 0) {
    }
}

static void fceux_gives_up_its_ram(void **state) {
    (void)state;
    assert_int_equal(
        shell("frameshave demo --files . && frameshave play demo.nes demo.fm2 --ram-out ram && mkdir .fceux")
            .status,
        0);
    const uint8_t *early = read_bytes("ram").data + (size_t)200 * 2048;
    const uint8_t *late = early + (size_t)200 * 2048;
    write_text(".fceux/fceux.cfg",
               "SDL.VideoDriver = 1\nSDL.OpenGL = 0\nSDL.Sound = 0\nSDL.NetworkIsServer = 0\n");
    write_text("pauses.lua", pauses);
    Child fceux =
        child_start(HEADLESS "exec fceux --playmov demo.fm2 --loadlua pauses.lua demo.nes 2>fceux.log");
    await_pause(&fceux);

    // Find the game's clock, which is at $1E, knowing only its value and that it counts frames.
    const json_t *first =
        shell_json("frameshave scan --json --pid %d --type u16 --value %d --state clock.scan", fceux.id,
                   early[0x1E] | early[0x1F] << 8);
    assert_true(json_field(first, "count") > 1);
    write_text("go200", "");
    await_pause(&fceux);
    const json_t *second =
        shell_json("frameshave scan --json --state clock.scan --filter 'new == old + 200'");
    assert_true(json_field(second, "count") < json_field(first, "count"));

    const char *pattern = "";
    for (int address = 0x10; address < 0x28; address++) {
        pattern = format_text("%s%02X", pattern, late[address]);
    }
    write_text("hook.lua",
               format_text("return { pattern = '%s', guest = -$10, values = {{ name = 'x', offset = 0 }} }",
                           pattern));
    const json_t *hooked = shell_json(
        "frameshave scan --json --pid %d --game hook.lua --symbols demo.labels --show gems", fceux.id);
    child_end(&fceux, SIGKILL);
    assert_int_equal(json_field(json_object_get(hooked, "values"), "x"), late[0x10]);
    assert_int_equal(json_field(json_object_get(hooked, "values"), "gems"), 3);
    size_t index = 0;
    while (json_item(second, "matches", index) != json_field(hooked, "hook") + 0x0E) {
        index++;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dosbox_shows_the_timer_and_three_draws_a_frame),
        cmocka_unit_test(fceux_gives_up_its_ram),
    };
    return RUN_TESTS(tests);
}
