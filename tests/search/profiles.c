#include "search/profiles.h"

#include "base/file.h"
#include "support/support.h"

void write_profile(const char *name, const char *fields) {
    assert_true(file_exists("demo.nes") || shell("frameshave demo --files .").status == 0);
    write_text(
        format_text("%s.lua", name),
        format_text("local profile = {\n"
                    "  rom = 'demo.nes', inputs = { 'Left', 'Right', 'Left+A', 'Right+A' },\n"
                    "  vars = { x = 'u8[$10]', y = 'u8[$11]', ground = 'u8[$16]', gems = 'u8[$18]' },\n"
                    "  goal = 'gems == 1', position = { 'x', 'y' }, state = { '$10-$1D' }, width = 100,\n"
                    "  strategy = 'beam',\n"
                    "}\n"
                    "for name, value in pairs({ %s }) do profile[name] = value or nil end\n"
                    "return profile\n",
                    fields));
}

void assert_same_inputs(const char *a, const char *b) {
    const char *inputs = shell("grep '^|' %s", a).out;
    assert_contains(inputs, "|");
    assert_string_equal(inputs, shell("grep '^|' %s", b).out);
}

int64_t watched(const char *movie, const char *expression, int64_t frames) {
    const json_t *result = shell_json("frameshave play demo.nes %s --frames %d --watch '%s' --json", movie,
                                      (int)frames, expression);
    return json_integer_value(json_array_get(json_object_get(result, "watch"), 0));
}
