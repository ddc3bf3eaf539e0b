#include "expr/token.h"

#include <ctype.h>
#include <string.h>

bool token_is_letter(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static const char *skip_blanks_and_comments(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n");
        if (strncmp(at, TOKEN_NO_BREAK_SPACE, 2) == 0) {
            at += 2;
        } else if (strncmp(at, "-- ", 3) == 0) {
            at += strcspn(at, "\r\n");
        } else {
            return at;
        }
    }
}

Span token_character(const char *at) {
    size_t length = 1;
    while ((at[length] & 0xC0) == 0x80) {
        length++;
    }
    return (Span){at, length};
}

Span token_first(const char *at) {
    static const char *const pairs[] = {"//", "<<", ">>", "==", "~=", "<=", ">=", "!=", "&&", "||", "**"};
    at = skip_blanks_and_comments(at);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (strncmp(at, pairs[i], 2) == 0) {
            return (Span){at, 2};
        }
    }
    Span token = at[0] == '\0' ? (Span){at, 0} : token_character(at);
    const bool number = token_is_number(token);
    const bool word = number || token_is_letter(at[0]);
    // A number keeps its fraction, to be refused whole. A name keeps its fields.
    while ((word && token_is_letter(at[token.length])) ||
           (at[token.length] == '.' && (number || (word && token_is_letter(at[token.length + 1]))))) {
        token.length++;
    }
    return token;
}

bool token_equal(Span token, Span other) {
    return token.length == other.length && memcmp(token.start, other.start, token.length) == 0;
}

bool token_is_number(Span token) {
    return token.length > 0 && (isdigit((unsigned char)token.start[0]) || token.start[0] == '$');
}

bool token_is_name(Span token) {
    for (size_t i = 0; i < token.length; i++) {
        const bool before_field =
            token.start[i] == '.' && i > 0 && i + 1 < token.length && token_is_letter(token.start[i + 1]);
        if (!token_is_letter(token.start[i]) && !before_field) {
            return false;
        }
    }
    return token.length > 0 && !token_is_number(token);
}

bool token_is_keyword(Span token) {
    static const char *const keywords[] = {"and", "or", "not", "true", "false", "if"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (token_is(token, keywords[i])) {
            return true;
        }
    }
    return false;
}

const char *token_advice(Span token) {
    static const char *const advice[][2] = {
        {"=", "write == to compare"},
        {"!=", "write ~= for 'not equal'"},
        {"&&", "write 'and'"},
        {"||", "write 'or'"},
        {"!", "write 'not'"},
        {"/", "write // to divide"},
        {"^", "write ~ for exclusive or; there are no powers"},
        {"**", "there are no powers; multiply, or shift with <<"},
        {"?", "write if(condition, a, b)"},
    };
    for (size_t i = 0; i < COUNT_OF(advice); i++) {
        if (token_is(token, advice[i][0])) {
            return advice[i][1];
        }
    }
    return NULL;
}
