// Header lines, as FCEUX and BizHawk both write them.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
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

typedef struct {
    int64_t frame;
    Span text;
} Marker;

static int compare_markers(const void *first, const void *second) {
    const Marker *a = first;
    const Marker *b = second;
    return a->frame != b->frame ? (a->frame > b->frame) - (a->frame < b->frame)
                                : (a->text.start > b->text.start) - (a->text.start < b->text.start);
}

void markers_sort(const Buffer *markers, Buffer *sorted) {
    Buffer room = {0};
    Lines lines = notes_lines(markers);
    for (Span line; lines_next(&lines, &line);) {
        const int64_t frame = header_count(header_cut_key(&line));
        buffer_append(&room, &(Marker){MIN(frame, MOVIE_FRAME_LIMIT - 1), line}, sizeof(Marker));
    }
    Marker *all = (void *)room.data;
    const size_t count = room.size / sizeof(Marker);
    if (count > 0) {
        qsort(all, count, sizeof *all, compare_markers);
    }
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && all[i].frame == all[i - 1].frame && !sorted->failed) {
            buffer_truncate(sorted, sorted->size - 1);
            buffer_format(sorted, "; %.*s\n", SPAN_ARGS(all[i].text));
        } else {
            notes_add_at(sorted, (size_t)all[i].frame, all[i].text);
        }
    }
    sorted->failed |= room.failed;
    buffer_free(&room);
}

void append_word(Buffer *out, size_t value) {
    for (int shift = 0; shift < 32; shift += 8) {
        buffer_append_byte(out, (uint8_t)(value >> shift));
    }
}

void movie_add_device(Movie *movie, const char *what, uint8_t first_port, uint8_t second_port) {
    MovieExtras *extras = &movie->extras;
    if (!extras->name[0] || (first_port | second_port) > (extras->port_bits[0] | extras->port_bits[1])) {
        snprintf(extras->name, sizeof extras->name, "%s", what);
    }
    extras->port_bits[0] |= first_port;
    extras->port_bits[1] |= second_port;
}

void movie_obstruct(Movie *movie, const char *what) {
    movie_add_device(movie, what, 0, 0);
    if (!movie->obstacle.text[0]) {
        error_set(&movie->obstacle, "the movie uses %s, which frameshave cannot play", what);
    }
}

bool movie_keep_lines(Movie *movie, Span log, Error *error) {
    MovieExtras *extras = &movie->extras;
    if (extras->name[0]) {
        extras->frames = movie->frames;
        buffer_append(&extras->lines, log.start, log.length);
    }
    return buffer_ok(&extras->lines, error);
}
