#include "movie/input_text.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_GROUP = 16 };

static const char *const blank_words[] = {"wait", "nothing", "none", "-"};

static Span after(Span text, size_t length) {
    return (Span){text.start + length, text.length - length};
}

static bool take_prefix(Span *text, const char *prefix) {
    const size_t length = strlen(prefix);
    const bool there = text->length >= length && span_is((Span){text->start, length}, prefix);
    *text = there ? span_trim(after(*text, length)) : *text;
    return there;
}

// Takes "30 x", "30x", "30 *" or "30" off the front. An x with nothing after it is the button.
static bool take_count(Span *item, bool before_group, size_t *count, Error *error) {
    const bool dollar = item->length > 0 && item->start[0] == '$';
    const bool hex = item->length > 2 && span_is((Span){item->start, 2}, "0x");
    size_t length = hex ? 2 : dollar;
    while (length < item->length &&
           (hex || dollar ? isxdigit : isdigit)((unsigned char)item->start[length])) {
        length++;
    }
    int64_t value = 1;
    if (length > 0 && !text_integer((Span){item->start, length}, 1, MOVIE_FRAME_LIMIT, &value, error)) {
        return false;
    }
    *count = (size_t)value;
    *item = span_trim(after(*item, length));
    Span rest = *item;
    if (length > 0 &&
        (take_prefix(&rest, "x") || take_prefix(&rest, "*") || take_prefix(&rest, "\xC3\x97")) &&
        (before_group || (rest.length > 0 && rest.start[0] != '+'))) {
        *item = rest;
    }
    return true;
}

static bool refuse_button(const Movie *movie, Span name, Error *error) {
    error_set(error,
              "there is no button '%.*s'; write as in \"Start, 30 x Right+A, 5 x wait\". The buttons are",
              SPAN_ARGS(name));
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        if (movie->buttons[bit][0] && !strchr(movie->buttons[bit], ' ')) {
            error_set(error, "%s %s,", error->text, movie->buttons[bit]);
        }
    }
    return FAIL(error, "%s Reset and Power, with P2 in front for pad 2", error->text);
}

static bool read_buttons(const Movie *movie, Span item, Input *input, Error *error) {
    if (span_is_any(item, blank_words, COUNT_OF(blank_words))) {
        return true;
    }
    for (bool more = true; more;) {
        more = memchr(item.start, '+', item.length) != NULL;
        Span name = span_trim(span_cut(&item, '+'));
        take_prefix(&name, "P1 ");
        if (!movie_button(movie, name)) {
            return refuse_button(movie, name, error);
        }
        *input |= movie_button(movie, name);
    }
    return true;
}

// Makes the frames from `first` on stand there `count` times.
static bool repeat(Movie *movie, size_t first, size_t count, Error *error) {
    const uint64_t more = (uint64_t)(movie->frames - first) * (count - 1);
    for (uint64_t i = 0; i < more; i++) {
        const Input input = movie->inputs[first + i];
        if (!movie_append(movie, &input, 1, error)) {
            return false;
        }
    }
    return true;
}

static bool read_item(Movie *movie, Span item, Error *error) {
    size_t count = 1;
    Input input = 0;
    return item.length == 0 ||
           (take_count(&item, false, &count, error) && read_buttons(movie, item, &input, error) &&
            movie_append(movie, &input, 1, error) && repeat(movie, movie->frames - 1, count, error));
}

typedef struct {
    struct {
        size_t first, count;
    } open[DEEPEST_GROUP];
    size_t depth;
} Groups;

static bool open_group(Groups *groups, const Movie *movie, Span item, Error *error) {
    if (groups->depth == DEEPEST_GROUP) {
        return FAIL(error, "brackets can be %d deep at most", DEEPEST_GROUP);
    }
    groups->open[groups->depth].first = movie->frames;
    return take_count(&item, true, &groups->open[groups->depth++].count, error) &&
           (item.length == 0 || FAIL(error, "only a count can stand before a bracket, as in 4 x (A, wait)"));
}

static bool close_group(Groups *groups, Movie *movie, Error *error) {
    if (groups->depth == 0) {
        return FAIL(error, "this ) has no (");
    }
    groups->depth--;
    return repeat(movie, groups->open[groups->depth].first, groups->open[groups->depth].count, error);
}

bool input_text_read(Movie *movie, Span text, Error *error) {
    static const char ends[] = ",;\r\n()";
    Groups groups = {0};
    const size_t before = movie->frames;
    take_prefix(&text, "\xEF\xBB\xBF");
    while (text.length > 0) {
        size_t length = 0;
        while (length < text.length && !memchr(ends, text.start[length], sizeof ends - 1)) {
            length++;
        }
        const Span item = span_trim((Span){text.start, length});
        const int end = length < text.length ? text.start[length++] : ',';
        if (!(end == '(' ? open_group(&groups, movie, item, error) : read_item(movie, item, error)) ||
            (end == ')' && !close_group(&groups, movie, error))) {
            return FAIL_IN(error, "'%.*s'", SPAN_ARGS(item));
        }
        text = after(text, length);
    }
    return groups.depth > 0 ? FAIL(error, "a ( is not closed")
                            : movie->frames > before || FAIL(error, "there are no inputs");
}

void input_text_write(const Movie *movie, const Input *inputs, size_t count, Buffer *text) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && inputs[end] == inputs[first]) {
            end++;
        }
        buffer_append_text(text, first > 0 ? ", " : "");
        if (end - first > 1) {
            buffer_format(text, "%zu x ", end - first);
        }
        buffer_append_text(text, inputs[first] ? "" : blank_words[0]);
        for (Input left = inputs[first]; left; left &= left - 1) {
            buffer_format(text, "%s%s", left == inputs[first] ? "" : "+", movie_button_name(movie, left));
        }
    }
}
