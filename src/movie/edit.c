#include "movie/edit.h"

#include "movie/formats/formats.h"

static bool move_lines(Buffer *notes, FrameMap *map, const void *context, Error *error) {
    Buffer moved = {0};
    Lines lines = notes_lines(notes);
    for (Span rest; lines_next(&lines, &rest);) {
        const size_t frame = (size_t)header_count(header_cut_key(&rest));
        notes_add_at(&moved, map(context, frame), rest);
    }
    buffer_free(notes);
    *notes = moved;
    return buffer_ok(notes, error);
}

bool movie_move_notes(Movie *movie, FrameMap *map, const void *context, Error *error) {
    return move_lines(&movie->notes.subtitles, map, context, error) &&
           move_lines(&movie->notes.markers, map, context, error);
}
