#include "search/fail_counts.h"

#include <stdlib.h>

#include "base/memory.h"
#include "expr/token.h"

// The first `or` outside brackets, or else the bracket that closes the text, or its end.
static Span end_of_term(Span token) {
    for (int depth = 0; token.length > 0; token = token_next(token)) {
        depth += token_is(token, "(") || token_is(token, "[");
        depth -= token_is(token, ")") || token_is(token, "]");
        if (depth < 0 || (depth == 0 && token_is(token, "or"))) {
            break;
        }
    }
    return token;
}

static bool is_all_in_brackets(Span first, Span end) {
    Span inner_end = first;
    if (!token_is(first, "(")) {
        return false;
    }
    do {
        inner_end = end_of_term(token_next(inner_end));
    } while (token_is(inner_end, "or"));
    return token_next(inner_end).start == end.start;
}

static bool add_term(FailCounts *counts, const Profile *profile, Span first, Span end, uint64_t *terms,
                     Error *error) {
    Span last = first;
    while (token_next(last).start != end.start) {
        last = token_next(last);
    }
    char *text = memory_format(error, "%.*s", (int)(last.start + last.length - first.start), first.start);
    uint32_t index = 0;
    while (text && index < counts->count && strcmp(expr_text(counts->terms[index].expr), text) != 0) {
        index++;
    }
    bool added = text != NULL;
    if (added && index == counts->count && index < FAIL_TERM_LIMIT) {
        added = (counts->terms[index].expr = expr_compile(profile->scope, text, error)) != NULL;
        counts->count += added;
    }
    *terms |= index < counts->count ? 1ULL << index : 0;
    free(text);
    return added;
}

static bool add_terms(FailCounts *counts, const Profile *profile, Span first, uint64_t *terms, Error *error) {
    for (;;) {
        const Span end = end_of_term(first);
        if (!(is_all_in_brackets(first, end) ? add_terms(counts, profile, token_next(first), terms, error)
                                             : add_term(counts, profile, first, end, terms, error))) {
            return false;
        }
        if (!token_is(end, "or")) {
            return true;
        }
        first = token_next(end);
    }
}

bool fail_counts_open(FailCounts *counts, const Profile *profile, Error *error) {
    counts->of_stage = memory_new(profile->stage_count, sizeof *counts->of_stage, error);
    bool opened = counts->of_stage != NULL;
    for (size_t i = 0; opened && i < profile->stage_count; i++) {
        const Expr *fail = profile->stages[i].fail;
        opened =
            !fail || add_terms(counts, profile, token_first(expr_text(fail)), &counts->of_stage[i], error);
    }
    return opened;
}

void fail_counts_close(FailCounts *counts) {
    for (uint32_t i = 0; i < counts->count; i++) {
        expr_free(counts->terms[i].expr);
    }
    free(counts->of_stage);
}

void fail_counts_add(FailCounts *counts, size_t stage, LaneSet lanes, const ExprContext *context) {
    const uint64_t terms = counts->of_stage[stage];
    FOR_EACH_LANE(i, terms) {
        const LaneSet held =
            lanes_count(terms) > 1 ? expr_test(counts->terms[i].expr, context) & lanes : lanes;
        atomic_fetch_add_explicit(&counts->terms[i].count, lanes_count(held), memory_order_relaxed);
    }
}
