#include "workbench/patch/code/source.h"

#include <ctype.h>
#include <string.h>

#include "base/warnings.h"

typedef struct {
    Span rest;
    bool in_brackets;
} Words;

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || (character != '\0' && strchr("_$%.@?", character));
}

// Passes over quoted text, and ends at a comment.
static bool next_word(Words *words, Span *word) {
    Span *rest = &words->rest;
    while (rest->length > 0 && rest->start[0] != ';' && !is_word_character(rest->start[0])) {
        const char mark = rest->start[0];
        *rest = (Span){rest->start + 1, rest->length - 1};
        words->in_brackets = mark == '[' || (words->in_brackets && mark != ']');
        if (mark == '"' || mark == '\'' || mark == '`') {
            span_cut(rest, mark);
        }
    }
    *word = (Span){rest->start, 0};
    while (word->length < rest->length && is_word_character(rest->start[word->length])) {
        word->length++;
    }
    *rest = (Span){rest->start + word->length, rest->length - word->length};
    return word->length > 0;
}

// Digits with no mark of their base, and enough of them for the base to matter.
static bool is_bare(Span word) {
    size_t significant = 0;
    for (size_t i = 0; i < word.length; i++) {
        if (!isdigit((unsigned char)word.start[i])) {
            return false;
        }
        significant += significant > 0 || word.start[i] != '0' ? 1 : 0;
    }
    return significant > 1;
}

static bool has_hex_displacement(Lines lines) {
    for (Words words = {0}; lines_next(&lines, &words.rest); words.in_brackets = false) {
        for (Span word; next_word(&words, &word);) {
            const bool suffix = isdigit((unsigned char)word.start[0]) &&
                                tolower((unsigned char)word.start[word.length - 1]) == 'h';
            if (words.in_brackets && (suffix || (word.length > 2 && span_is((Span){word.start, 2}, "0x")))) {
                return true;
            }
        }
    }
    return false;
}

bool source_check_numbers(const AsmSource *source, Buffer *warnings, Error *error) {
    Lines lines;
    if (!lines_open(&lines, source->text.start, source->text.length, error)) {
        return false;
    }
    const bool among_hex = has_hex_displacement(lines);
    for (Words words = {0}; lines_next(&lines, &words.rest); words.in_brackets = false) {
        for (Span word; next_word(&words, &word);) {
            if (is_bare(word) && word.start[0] == '0') {
                return FAIL(error,
                            "%s:%zu: %.*s looks like hex, but would be read as decimal; mark it as hex, or "
                            "drop the leading zeros",
                            source->name, lines.number, SPAN_ARGS(word));
            }
            if (is_bare(word) && words.in_brackets && among_hex) {
                warnings_add(warnings, source->name,
                             "line %zu: %.*s is read as decimal, though other displacements are hex; if it "
                             "is hex too, write 0x%.*s",
                             lines.number, SPAN_ARGS(word), SPAN_ARGS(word));
            }
        }
    }
    return true;
}

Span source_short_jump_target(Span line) {
    static const char *const marks[] = {"short",  "loop", "loope", "loopne", "loopz",
                                        "loopnz", "jcxz", "jecxz", "jrcxz"};
    Span target = {line.start, 0};
    Words words = {.rest = line};
    for (Span word; next_word(&words, &word) && word.start[0] != '%';) { // not in a %define
        for (size_t i = 0; i < COUNT_OF(marks); i++) {
            target = span_is(word, marks[i]) ? words.rest : target;
        }
    }
    target = span_cut(&target, ';');
    target = span_trim(span_cut(&target, ','));
    const bool is_label = target.length > 0 && target.start[0] == ':';
    return is_label || memchr(target.start, '$', target.length) ? (Span){line.start, 0} : target;
}

static bool is_exactly(Span word, const char *name) {
    return word.length == strlen(name) && memcmp(word.start, name, word.length) == 0;
}

bool source_needs_name(const AsmSource *source, const char *name) {
    static const char *const registers[] = {"a", "x", "y"};
    Lines lines;
    bool needed = false;
    if (span_is_any(span_of(name), registers, COUNT_OF(registers)) ||
        !lines_open(&lines, source->text.start, source->text.length, &(Error){""})) {
        return false;
    }
    for (Words words = {0}; lines_next(&lines, &words.rest);) {
        bool in_operand = false;
        for (Span word; next_word(&words, &word);) {
            const Span after = span_trim(words.rest);
            const bool labels = !in_operand && after.length > 0 && after.start[0] == ':';
            const bool equates =
                !in_operand && ((after.length > 0 && after.start[0] == '=') ||
                                (after.length > 3 && span_is((Span){after.start, 4}, "equ ")));
            if ((labels || equates) && is_exactly(word, name)) {
                return false;
            }
            needed |= in_operand && is_exactly(word, name);
            in_operand |= !labels;
        }
    }
    return needed;
}
