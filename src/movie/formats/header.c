// Header lines, as FCEUX and BizHawk both write them.
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "movie/formats/formats.h"

Span header_cut_key(Span *line) {
    const Span whole = span_trim(*line);
    size_t length = 0;
    while (length < whole.length && !isblank((unsigned char)whole.start[length])) {
        length++;
    }
    *line = span_trim((Span){whole.start + length, whole.length - length});
    return (Span){whole.start, length};
}

bool header_flag(Span value) {
    return span_is(value, "true") || header_count(value) != 0;
}

int64_t header_count(Span value) {
    int64_t count = 0;
    Error unused;
    return text_integer(value, 0, INT64_MAX, &count, &unused) ? count : 0;
}

// A control character that another format allowed would make an .fm2 unreadable. A blank in its place
// could turn an unknown key into a known one.
static void append_printable(Buffer *notes, Span text) {
    for (size_t i = 0; i < text.length; i++) {
        const uint8_t byte = (uint8_t)text.start[i];
        buffer_append_byte(notes, byte < ' ' && byte != '\t' ? '?' : byte);
    }
}

void notes_add(Buffer *notes, Span text) {
    text = span_trim(text);
    if (text.length > 0) {
        append_printable(notes, text);
        buffer_append_byte(notes, '\n');
    }
}

void notes_add_at(Buffer *notes, size_t frame, Span text) {
    buffer_format(notes, "%zu ", frame);
    append_printable(notes, span_trim(text));
    buffer_append_byte(notes, '\n');
}

void notes_set(Buffer *note, Span text) {
    buffer_truncate(note, 0);
    append_printable(note, text);
}

void movie_name_set(char name[MOVIE_NAME_SIZE], Span text) {
    snprintf(name, MOVIE_NAME_SIZE, "%.*s", (int)MIN(text.length, MOVIE_NAME_SIZE), text.start);
}

Lines notes_lines(const Buffer *notes) {
    return (Lines){.rest = {buffer_text(notes), notes->size}};
}

void notes_write(const Buffer *notes, const char *before, const char *after, Buffer *out) {
    Lines lines = notes_lines(notes);
    for (Span line; lines_next(&lines, &line);) {
        buffer_format(out, "%s%.*s%s", before, SPAN_ARGS(line), after);
    }
}

Span notes_find(const Buffer *notes, const char *key) {
    Lines lines = notes_lines(notes);
    for (Span line; lines_next(&lines, &line);) {
        if (span_is(header_cut_key(&line), key)) {
            return line;
        }
    }
    return (Span){0};
}

int64_t movie_cut_subtitle_frame(Span *subtitle) {
    const int64_t frame = header_count(header_cut_key(subtitle));
    for (int style = 0; style < 4; style++) {
        header_cut_key(subtitle);
    }
    return frame;
}

void movie_add_md5(Movie *movie, const uint8_t bytes[DIGEST_MD5]) {
    Digest digest = {.kind = DIGEST_MD5};
    if (memcmp(digest.bytes, bytes, DIGEST_MD5) != 0) {
        memcpy(digest.bytes, bytes, DIGEST_MD5);
        movie_add_hash(movie, digest);
    }
}

void movie_obstruct(Movie *movie, const char *what) {
    if (!movie->obstacle.text[0]) {
        error_set(&movie->obstacle, "the movie uses %s, which frameshave can neither play nor convert", what);
    }
}
