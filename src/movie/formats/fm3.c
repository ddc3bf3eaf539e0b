// A project of FCEUX's TAS Editor: an .fm2 with a stated length, and then binary modules
// (taseditor_project.cpp in FCEUX). Markers are read and written, bookmarks pass through whole, the
// selection is only read, and the greenzone and the history are dropped.
#include <string.h>
#include <zlib.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "base/warnings.h"
#include "movie/formats/formats.h"

enum { PROJECT_VERSION = 3, MODULES = 6, HAS_MARKERS = 1, HAS_BOOKMARKS = 2 };
enum { WORD = 4, NOTE_SIZE = 100, BOOKMARKS = 10, SNAPSHOT_FIELDS = 6 * WORD };
// The tree that follows the bookmarks, and its flag for input that has changed since the current branch.
enum { TREE_SIZE = 473, TREE_CHANGED = 13 };

static const char markers_id[] = "MARKERS";
static const char bookmarks_id[] = "BOOKMARKS";
static const char selection_id[] = "SELECTION";

// Past the end it gives nothing, and `failed` stays set.
typedef struct {
    Span rest;
    bool failed;
} Cursor;

static Span take(Cursor *cursor, size_t size) {
    cursor->failed |= size > cursor->rest.length;
    const Span taken = {cursor->rest.start, cursor->failed ? 0 : size};
    cursor->rest = (Span){taken.start + taken.length, cursor->rest.length - taken.length};
    return taken;
}

static size_t take_number(Cursor *cursor, size_t width) {
    const Span bytes = take(cursor, width);
    return bytes_little((const uint8_t *)bytes.start, bytes.length);
}

static Span take_sized(Cursor *cursor) {
    return take(cursor, take_number(cursor, WORD));
}

// False if the project was saved without the module.
static bool open_module(Span file, size_t offset, const char *id, Cursor *cursor) {
    *cursor = (Cursor){file, false};
    take(cursor, offset);
    const Span found = take(cursor, offset ? strlen(id) + 1 : 0);
    return found.length > 0 && memcmp(found.start, id, found.length) == 0;
}

// Each frame has the number of its marker's note, or 0. The notes come in the order of their frames.
static void read_markers(Cursor *cursor, Buffer *markers) {
    const size_t frames = take_number(cursor, WORD);
    const Span packed = take_sized(cursor);
    size_t notes = take_number(cursor, WORD);
    Buffer numbers = {0};
    uLongf size = (uLongf)(MIN(frames, MOVIE_FRAME_LIMIT) * WORD);
    const bool wanted = markers && size > 0;
    cursor->failed |= wanted && (!buffer_extend(&numbers, size) ||
                                 uncompress(numbers.data, &size, (const Bytef *)packed.start,
                                            (uLong)packed.length) != Z_OK);
    for (size_t note = 0, frame = 0; note < notes && !cursor->failed; note++) {
        Span text = take_sized(cursor);
        while (wanted && note > 0 && frame < size / WORD &&
               bytes_little(numbers.data + frame * WORD, WORD) == 0) {
            frame++;
        }
        if (wanted && note > 0 && frame < size / WORD) {
            notes_add_at(markers, frame++, span_cut(&text, '\0'));
        }
    }
    buffer_free(&numbers);
}

static void skip_bookmark(Cursor *cursor) {
    take(cursor, SNAPSHOT_FIELDS);
    take(cursor, take_number(cursor, 1)); // its description
    take(cursor, WORD + 1);               // the input log's length and number of pads
    take_sized(cursor);                   // buttons
    take_sized(cursor);                   // commands
    if (take_number(cursor, 1)) {
        take_sized(cursor); // hot changes
    }
    if (take_number(cursor, WORD)) {
        take_sized(cursor); // lag
    }
    read_markers(cursor, NULL);
    take_sized(cursor); // savestate
    take_sized(cursor); // screenshot
}

static void read_bookmarks(Cursor *cursor, MovieNotes *notes) {
    const char *start = cursor->rest.start;
    for (size_t slot = 0; slot < BOOKMARKS; slot++) {
        if (take_number(cursor, 1)) {
            notes->branch_count++;
            skip_bookmark(cursor);
        }
    }
    const Span tree = take(cursor, TREE_SIZE);
    const size_t size = (size_t)(cursor->rest.start - start);
    if (!cursor->failed && notes->branch_count > 0) {
        buffer_append(&notes->branches, start, size);
    }
    if (notes->branches.size > 0) {
        notes->branches.data[tree.start - start + TREE_CHANGED] = 1;
    }
}

// It is one in a history of selections, each a sorted list of frames.
static void read_selection(Cursor *cursor, Movie *movie) {
    size_t earlier = take_number(cursor, WORD);
    take(cursor, WORD);
    for (; earlier > 0 && !cursor->failed; earlier--) {
        take(cursor, take_number(cursor, WORD) * WORD);
    }
    const Span frames = take(cursor, take_number(cursor, WORD) * WORD);
    if (frames.length > 0) {
        const uint8_t *bytes = (const uint8_t *)frames.start;
        movie->notes.selection_first = bytes_little(bytes, WORD);
        movie->notes.selection_end = bytes_little(bytes + frames.length - WORD, WORD) + 1;
    }
}

bool fm3_read_modules(Movie *movie, Span file, Span rest) {
    Cursor header = {rest, false};
    if (take_number(&header, WORD) != PROJECT_VERSION) {
        return false;
    }
    take(&header, (size_t)2 * WORD);
    Cursor markers;
    Cursor bookmarks;
    if (open_module(file, take_number(&header, WORD), markers_id, &markers)) {
        read_markers(&markers, &movie->notes.markers);
    }
    if (open_module(file, take_number(&header, WORD), bookmarks_id, &bookmarks)) {
        read_bookmarks(&bookmarks, &movie->notes);
    }
    take(&header, (size_t)3 * WORD); // greenzone, history and piano roll
    Cursor selection;
    if (open_module(file, take_number(&header, WORD), selection_id, &selection)) {
        read_selection(&selection, movie);
    }
    if (header.failed || markers.failed || bookmarks.failed) {
        warnings_add(&movie->warnings, movie->path,
                     "its inputs are whole, but its markers or branches are damaged or cut short");
    }
    return true;
}

static void write_note(Span text, Buffer *out) {
    const size_t length = MIN(text.length, NOTE_SIZE - 1);
    append_word(out, length + 1);
    buffer_append(out, text.start, length);
    buffer_append_byte(out, 0);
}

static void write_markers(const Movie *movie, Buffer *out) {
    Buffer numbers = {0};
    Buffer notes = {0};
    size_t count = 0;
    write_note(span_of("Power on"), &notes);
    Buffer sorted = {0};
    markers_sort(&movie->notes.markers, &sorted);
    Lines lines = notes_lines(&sorted);
    for (Span text; lines_next(&lines, &text);) {
        const size_t frame = (size_t)header_count(header_cut_key(&text));
        while (numbers.size < frame * WORD && !numbers.failed) {
            append_word(&numbers, 0);
        }
        append_word(&numbers, ++count);
        write_note(text, &notes);
    }
    while (numbers.size < MAX(movie->frames, 1) * WORD && !numbers.failed) {
        append_word(&numbers, 0);
    }
    uLongf size = compressBound((uLong)numbers.size);
    Buffer packed = {0};
    out->failed |= !buffer_extend(&packed, size) || numbers.failed || notes.failed || sorted.failed ||
                   compress(packed.data, &size, numbers.data, (uLong)numbers.size) != Z_OK;
    buffer_append(out, markers_id, sizeof markers_id);
    append_word(out, numbers.size / WORD);
    append_word(out, size);
    buffer_append(out, buffer_text(&packed), out->failed ? 0 : size);
    append_word(out, count + 1);
    buffer_append(out, buffer_text(&notes), notes.size);
    buffer_free(&packed);
    buffer_free(&sorted);
    buffer_free(&notes);
    buffer_free(&numbers);
}

bool fm3_write(const Movie *movie, Buffer *bytes, Error *error) {
    const Buffer *branches = &movie->notes.branches;
    const bool has_bookmarks = movie->notes.family == FAMILY_FCEUX && branches->size > 0;
    Buffer markers = {0};
    write_markers(movie, &markers);
    fm2_append(movie, true, bytes);
    const size_t first = bytes->size + (size_t)(3 + MODULES) * WORD;
    // TAS Editor starts afresh a module whose offset is 0.
    const size_t header[3 + MODULES] = {PROJECT_VERSION, HAS_MARKERS | (has_bookmarks ? HAS_BOOKMARKS : 0),
                                        MODULES, first, has_bookmarks ? first + markers.size : 0};
    for (size_t i = 0; i < COUNT_OF(header); i++) {
        append_word(bytes, header[i]);
    }
    buffer_append(bytes, buffer_text(&markers), markers.size);
    bytes->failed |= markers.failed;
    buffer_free(&markers);
    if (has_bookmarks) {
        buffer_append(bytes, bookmarks_id, sizeof bookmarks_id);
        buffer_append(bytes, branches->data, branches->size);
    }
    return buffer_ok(bytes, error);
}
