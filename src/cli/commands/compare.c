// `compare`: where the inputs of two movies differ.
#include <stdlib.h>

#include "base/json_text.h"
#include "base/memory.h"
#include "cli/options/game.h"
#include "movie/diff.h"
#include "movie/input_text.h"
#include "movie/part.h"

enum { SHOWN_LENGTH = 72 };

// How many frames sooner the second movie comes to what follows the change.
static long long lead_after(const MovieChange *change) {
    return (long long)(change->a.first + change->a.count) - (long long)(change->b.first + change->b.count);
}

static json_t *side_json(const Movie *movie, FrameRange range) {
    Buffer text = {0};
    input_text_write(movie, range.count ? movie->inputs + range.first : NULL, range.count, &text);
    json_t *side = text.failed
                       ? NULL
                       : json_pack("{sI sI so}", "from", (json_int_t)range.first, "frames",
                                   (json_int_t)range.count, "inputs", json_text(span_of(buffer_text(&text))));
    buffer_free(&text);
    return side;
}

static Status print_as_json(const Movie *a, const Movie *b, const MovieDiff *diff, Error *error) {
    json_t *changes = json_array();
    for (size_t i = 0; changes && i < diff->count; i++) {
        const MovieChange *change = &diff->changes[i];
        if (json_array_append_new(changes, json_pack("{so so sI}", "a", side_json(a, change->a), "b",
                                                     side_json(b, change->b), "lead", lead_after(change)))) {
            json_decref(changes);
            changes = NULL;
        }
    }
    return print_json(json_pack("{sb sI sI so}", "same", diff->count == 0, "a_to_last_input",
                                (json_int_t)movie_frames_to_last_input(a), "b_to_last_input",
                                (json_int_t)movie_frames_to_last_input(b), "changes", changes),
                      STATUS_DONE, error);
}

static void print_side(char letter, const Movie *movie, FrameRange range) {
    if (range.count == 0) {
        printf("  %c  nothing, before frame %zu\n", letter, range.first);
        return;
    }
    Buffer text = {0};
    input_text_write(movie, movie->inputs + range.first, range.count, &text);
    size_t shown = text.size;
    while (shown > SHOWN_LENGTH || (shown > 0 && shown < text.size && text.data[shown] != ',')) {
        shown--;
    }
    printf("  %c  %zu-%zu: %.*s%s\n", letter, range.first, range.first + range.count - 1, (int)shown,
           buffer_text(&text), shown < text.size ? ", ..." : "");
    buffer_free(&text);
}

static void print_as_text(const Movie *a, const Movie *b, const MovieDiff *diff) {
    const Movie *const movies[] = {a, b};
    for (size_t i = 0; i < COUNT_OF(movies); i++) {
        printf("%c: %s, %zu frames to the last input\n", "AB"[i], movies[i] -> path,
               movie_frames_to_last_input(movies[i]));
    }
    for (size_t i = 0; i < diff->count; i++) {
        const long long lead = lead_after(&diff->changes[i]);
        putchar('\n');
        print_side('A', a, diff->changes[i].a);
        print_side('B', b, diff->changes[i].b);
        if (lead == 0) {
            puts("  then they are level");
        } else {
            printf("  then B is %lld %s\n", llabs(lead), lead > 0 ? "ahead" : "behind");
        }
    }
    fputs(diff->count == 0 ? "Their inputs are the same.\n" : "", stdout);
}

static Status run_compare(const Call *call, Error *error) {
    Movie a = {0};
    Movie b = {0};
    Buffer warnings = {0};
    MovieDiff diff = {0};
    const bool compared = movie_load_frames(&a, call->words[0], &warnings, error) &&
                          movie_load_beside(&b, call->words[1], &a, &warnings, error) &&
                          movie_diff(&a, &b, &diff, error);
    print_warnings(&warnings);
    Status status = compared ? STATUS_DONE : STATUS_BAD_INPUT;
    if (compared && call->json) {
        status = print_as_json(&a, &b, &diff, error);
    } else if (compared) {
        print_as_text(&a, &b, &diff);
    }
    free(diff.changes);
    movie_free(&a);
    movie_free(&b);
    return status;
}

const Command compare_commands[] = {
    {.name = "compare",
     .words = "A B",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Show where the inputs of two movies differ, and which is ahead",
     .example =
         "frameshave cut demo.fm2 --from 100 --to 109 -o cut.fm2 && frameshave compare demo.fm2 cut.fm2",
     .run = run_compare},
    {0},
};
