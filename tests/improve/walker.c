#include "walker.h"

#include <stdlib.h>

#include "base/file.h"
#include "movie/movie_file.h"

static const char source[] = ".byte \"NES\", $1A, 1, 0\n .res 10\n .org $C000\n"
                             "reset: sei\n lda #0\n sta $10\n sta $11\n sta $12\n sta $20\n sta $30\n"
                             ": bit $2002\n bpl :-\n: bit $2002\n bpl :-\n lda #$80\n sta $2000\n: jmp :-\n"
                             "nmi: inc $11\n lda #1\n sta $4016\n lsr\n sta $4016\n ldx #6\n"
                             ": lda $4016\n dex\n bne :-\n"
                             " lda $4016\n lsr\n bcc :+\n dec $10\n"
                             ": lda $4016\n lsr\n bcc :+\n inc $10\n"
                             ": .include \"rules.s\"\n rti\n .res $FFFA - *\n .word nmi, reset, reset\n";

void walker_build(const char *rules) {
    write_text("walker.s", source);
    write_text("rules.s", format_text("player = $10\nclock = $11\n%s\n", rules));
    assert_int_equal(shell("ca65 walker.s && ld65 -t none walker.o -o walker.nes").status, 0);
    walker_movie("start.fm2", "");
}

void walker_write(const char *fields) {
    if (!file_exists("walker.nes")) {
        walker_build("");
    }
    write_text("walker.lua", format_text("return { rom = 'walker.nes', start = 'start.fm2',\n"
                                         "vars = { x = 'u8[$10]', clock = 'u8[$11]' },\n"
                                         "inputs = { '', 'Left', 'Right' }, %s }",
                                         fields));
}

static void append_lines(Buffer *text, long count, char button) {
    for (long line = 0; line < count; line++) {
        buffer_format(text, "|0|%c%c......|||\n", button == 'R' ? 'R' : '.', button == 'L' ? 'L' : '.');
    }
}

void walker_movie(const char *path, const char *runs) {
    Buffer text = {0};
    buffer_append_text(&text, "version 3\nport0 1\nport1 0\nport2 0\n");
    append_lines(&text, WALKER_START, '.');
    for (char *end = NULL; *runs != '\0'; runs = end + 1) {
        const long count = strtol(runs, &end, 10);
        append_lines(&text, count, *end);
    }
    write_text(path, buffer_text(&text));
    buffer_free(&text);
}

const char *walker_inputs(const char *path) {
    Error error;
    Movie movie;
    Buffer letters = {0};
    assert_ok(movie_read(&movie, path, &error), error);
    for (size_t frame = WALKER_START; frame < movie.frames; frame++) {
        const Input input = movie.inputs[frame];
        buffer_append_byte(&letters, input == PAD_RIGHT ? 'R' : input == PAD_LEFT ? 'L' : '.');
    }
    const char *text = format_text("%s", buffer_text(&letters));
    buffer_free(&letters);
    movie_free(&movie);
    return text;
}
