#include "workbench/ram/filter.h"

#include <string.h>

#include "base/range.h"
#include "movie/movie.h"

bool ram_filter_add_names(ExprScope *scope, ExprType type, Error *error) {
    static const char *const names[FILTER_SLOTS] = {"new", "old", "delta", "address", "changes", "frame"};
    bool ok = true;
    for (size_t i = 0; ok && i < FILTER_SLOTS; i++) {
        ok = expr_scope_add_value(scope, names[i], error);
    }
    if (ok) {
        expr_scope_set_type(scope, names[SLOT_NEW], type);
        expr_scope_set_type(scope, names[SLOT_OLD], type);
        expr_scope_set_type(scope, names[SLOT_ADDRESS], EXPR_U32);
    }
    return ok;
}

static bool read_frame(Span text, size_t movie_frames, size_t *frame, Error *error) {
    int64_t number = (int64_t)movie_frames - 1;
    const bool read = span_is(span_trim(text), "end")
                          ? number >= 0 || FAIL(error, "'end' needs a movie")
                          : text_integer(text, 0, MOVIE_FRAME_LIMIT - 1, &number, error);
    *frame = (size_t)number;
    return read;
}

bool ram_filter_parse_frames(Span text, size_t movie_frames, RamFilter *filter, Error *error) {
    *filter = (RamFilter){0};
    Span first;
    Span last;
    filter->stretch = span_split_range(text, &first, &last);
    if (!read_frame(first, movie_frames, &filter->first, error) ||
        !read_frame(last, movie_frames, &filter->last, error)) {
        return FAIL(error, "%s; a range of frames is written FIRST..LAST", error->text);
    }
    return filter->first <= filter->last || FAIL(error, "its frames end before they begin");
}

bool ram_filter_parse(const char *text, const ExprScope *scope, size_t movie_frames,
                      const RamFilter *previous, RamFilter *filter, Error *error) {
    *filter = (RamFilter){0};
    if (!strchr(text, ':')) {
        return FAIL(error, "write it as 'FRAME: TEST', such as '200: new == 3'");
    }
    Span test = span_of(text);
    if (!ram_filter_parse_frames(span_cut(&test, ':'), movie_frames, filter, error)) {
        return false;
    }
    test = span_trim(test);
    filter->test = expr_compile(scope, test.length > 0 ? test.start : "true", error);
    if (filter->test && !previous && !filter->stretch &&
        (expr_uses_slot(filter->test, SLOT_OLD) || expr_uses_slot(filter->test, SLOT_DELTA))) {
        return FAIL(error, "there is no filter before it to compare with; begin with one such as '0: true'");
    }
    return filter->test != NULL;
}

void ram_filter_format(const RamFilter *filter, Buffer *text) {
    if (filter->stretch) {
        buffer_format(text, "%zu..", filter->first);
    }
    buffer_format(text, "%zu: %s", filter->last, expr_text(filter->test));
}

int32_t ram_filter_delta(ExprType type, int32_t now, int32_t old) {
    if (type.digits > 0) {
        return now - old;
    }
    const uint32_t unused = 32 - 8U * type.size;
    return (int32_t)(((uint32_t)now - (uint32_t)old) << unused) >> unused;
}
