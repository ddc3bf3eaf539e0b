#include "movie/edit.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/warnings.h"
#include "movie/formats/formats.h"

static void append_moved(const Buffer *notes, FrameMap *map, const void *context, Buffer *moved) {
    Lines lines = notes_lines(notes);
    for (Span rest; lines_next(&lines, &rest);) {
        const size_t frame = map(context, (size_t)header_count(header_cut_key(&rest)));
        if (frame != FRAME_GONE) {
            notes_add_at(moved, frame, rest);
        }
    }
}

static bool move_lines(Buffer *notes, FrameMap *map, const void *context, Error *error) {
    Buffer moved = {0};
    append_moved(notes, map, context, &moved);
    buffer_free(notes);
    *notes = moved;
    return buffer_ok(notes, error);
}

bool movie_move_notes(Movie *movie, FrameMap *map, const void *context, Error *error) {
    return move_lines(&movie->notes.subtitles, map, context, error) &&
           move_lines(&movie->notes.markers, map, context, error);
}

static size_t count_notes(const MovieNotes *notes) {
    Lines lists[] = {notes_lines(&notes->subtitles), notes_lines(&notes->markers)};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (Span line; lines_next(&lists[i], &line);) {
            count++;
        }
    }
    return count;
}

typedef struct {
    FrameRange replaced;
    FrameRange taken;
    size_t notes_kept; // how many of the replaced frames keep theirs
    bool drops_end;    // so the notes past the movie's end have lost their meaning too
} Splice;

static size_t place_own(const void *context, size_t frame) {
    const Splice *splice = context;
    if (frame < splice->replaced.first + splice->notes_kept) {
        return frame;
    }
    return splice->drops_end || frame < splice->replaced.first + splice->replaced.count
               ? FRAME_GONE
               : frame - splice->replaced.count + splice->taken.count;
}

static size_t place_taken(const void *context, size_t frame) {
    const Splice *splice = context;
    return frame >= splice->taken.first && frame - splice->taken.first < splice->taken.count
               ? frame - splice->taken.first + splice->replaced.first
               : FRAME_GONE;
}

static bool splice_notes(Movie *movie, const Movie *part, Splice splice, Buffer *warnings, Error *error) {
    MovieNotes *notes = &movie->notes;
    Buffer subtitles = {0};
    Buffer markers = {0};
    append_moved(&part->notes.subtitles, place_taken, &splice, &subtitles);
    append_moved(&part->notes.markers, place_taken, &splice, &markers);
    splice.notes_kept = subtitles.size + markers.size ? 0 : MIN(splice.replaced.count, splice.taken.count);
    const size_t before = count_notes(notes);
    const bool moved = buffer_ok(&subtitles, error) && buffer_ok(&markers, error) &&
                       movie_move_notes(movie, place_own, &splice, error);
    const size_t gone = before - count_notes(notes);
    if (moved && gone > 0) {
        warnings_add(warnings, movie->path, "subtitles and markers left out with the frames from %zu on: %zu",
                     splice.replaced.first, gone);
    }
    buffer_append(&notes->subtitles, subtitles.data, subtitles.size);
    buffer_append(&notes->markers, markers.data, markers.size);
    buffer_free(&subtitles);
    buffer_free(&markers);
    return moved && buffer_ok(&notes->subtitles, error) && buffer_ok(&notes->markers, error);
}

static bool append_range(Movie *movie, const Input *inputs, FrameRange range, Error *error) {
    return range.count == 0 || movie_append(movie, inputs + range.first, range.count, error);
}

bool movie_splice(Movie *movie, FrameRange replaced, const Movie *part, FrameRange taken, Buffer *warnings,
                  Error *error) {
    const size_t end = replaced.first + replaced.count;
    const FrameRange rest = {end, movie->frames - end};
    Input *old = movie->inputs;
    movie->inputs = NULL;
    movie->frames = movie->capacity = 0;
    // The file's own input log no longer says the same.
    buffer_free(&movie->extras.lines);
    movie->extras.frames = SIZE_MAX;
    const Splice splice = {replaced, taken, .drops_end = replaced.count > 0 && rest.count == 0};
    const bool spliced = append_range(movie, old, (FrameRange){0, replaced.first}, error) &&
                         append_range(movie, part->inputs, taken, error) &&
                         append_range(movie, old, rest, error) &&
                         splice_notes(movie, part, splice, warnings, error);
    free(old);
    return spliced;
}

bool movie_cut(Movie *movie, FrameRange range, Buffer *warnings, Error *error) {
    static const Movie nothing = {0};
    return movie_splice(movie, range, &nothing, (FrameRange){0}, warnings, error);
}
