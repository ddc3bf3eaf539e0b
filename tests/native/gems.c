#include "native/gems.h"

void gems_write_profile(const char *program_fields, const char *fields) {
    write_text(
        "gems.lua",
        "return { program = { frame = 'play_frame', skip = 'draw', arguments = define('habit', 'none'),\n"
        "                     buttons = { Left = 'Left', Right = 'Right', A = 'Space' } },\n"
        "  inputs = '(Left|Right) + [A]', goal = 'gems == 2', fail = 'hero.fallen',\n"
        "  position = { 'hero.x', 'hero.jump.height' }, state = { 'hero', 'gems' },\n"
        "  strategy = 'beam', width = 1000 }");
    write_text("p.lua", format_text("return { extends = 'gems.lua', program = { fps = 60, %s }, %s }",
                                    program_fields, fields));
}
