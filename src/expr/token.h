// The words and signs of an expression.
#pragma once

#include "base/text.h"

#define TOKEN_NO_BREAK_SPACE "\xC2\xA0"

// The first token at or after `at`; empty at the end of the text. "-- " begins a comment.
Span token_first(const char *at);

static inline Span token_next(Span token) {
    return token_first(token.start + token.length);
}

// All the bytes of the UTF-8 character at `at`, which must not be the end.
Span token_character(const char *at);

bool token_equal(Span token, Span other);

static inline bool token_is(Span token, const char *text) {
    return token_equal(token, span_of(text));
}

// Whether it may stand in a name or a number.
bool token_is_letter(char letter);
bool token_is_number(Span token);
bool token_is_name(Span token);
// Functions and types are not keywords: a bracket follows them, so a variable may share their name.
bool token_is_keyword(Span token);

// What to write in place of a sign from another language; NULL if it is not such a sign.
const char *token_advice(Span token);
