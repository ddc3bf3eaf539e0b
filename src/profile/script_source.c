// Reads Lua source as tokens, for what Lua itself does not tell: where a field is written, and whether it is
// written twice. It only has to be right about source that Lua accepts.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/address.h"
#include "base/memory.h"
#include "base/text.h"
#include "expr/token.h"
#include "profile/script_internal.h"

// The end of [[...]] or [==[...]==] at `at`; NULL if none starts there.
static const char *long_bracket_end(const char *at) {
    const size_t level = at[0] == '[' ? strspn(at + 1, "=") : 0;
    if (at[0] != '[' || at[level + 1] != '[') {
        return NULL;
    }
    for (at += level + 2; *at != '\0'; at++) {
        if (*at == ']' && strspn(at + 1, "=") == level && at[level + 1] == ']') {
            return at + level + 2;
        }
    }
    return at;
}

static const char *skip_blanks_and_comments(const char *at) {
    for (;;) {
        at += strspn(at, " \t\n\f\v");
        if (at[0] != '-' || at[1] != '-') {
            return at;
        }
        const char *end = long_bracket_end(at + 2);
        at = end ? end : at + strcspn(at, "\n");
    }
}

// The first token at or after `at`. It is empty at the end of the source.
static Span lua_token(const char *at) {
    at = skip_blanks_and_comments(at);
    const char *end = long_bracket_end(at);
    if (end) {
        return (Span){at, (size_t)(end - at)};
    }
    size_t length = 0;
    if (*at == '"' || *at == '\'') {
        for (length = 1; at[length] != '\0' && at[length] != *at; length++) {
            length += at[length] == '\\' && at[length + 1] != '\0';
        }
        return (Span){at, length + (at[length] != '\0')};
    }
    while (token_is_letter(at[length])) {
        length++;
    }
    const size_t sign = at[0] == '\0' ? 0 : strchr("=~<>", at[0]) && at[1] == '=' ? 2 : 1;
    return (Span){at, length > 0 ? length : sign};
}

static Span lua_token_after(Span token) {
    return lua_token(token.start + token.length);
}

// 1 for a token that opens a bracket or block, -1 for one that closes it.
static int nesting(Span token) {
    static const char *const openers[] = {"{", "(", "[", "function", "do", "if", "repeat"};
    static const char *const closers[] = {"}", ")", "]", "end", "until"};
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        if (token_is(token, openers[i])) {
            return 1;
        }
        if (i < COUNT_OF(closers) && token_is(token, closers[i])) {
            return -1;
        }
    }
    return 0;
}

// One entry of a table constructor. An item has an empty key.
typedef struct {
    Span key;
    Span value; // its first token
    Span end;   // the separator or brace after it
} Entry;

// Moves on to the entry after entry->end, which starts as the opening brace.
static bool next_entry(Entry *entry) {
    const Span first = lua_token_after(entry->end);
    if (nesting(entry->end) < 0 || nesting(first) < 0 || first.length == 0) {
        return false;
    }
    *entry = (Entry){.key = {first.start, 0}, .value = first};
    const Span second = lua_token_after(first);
    if (token_is(second, "=")) {
        *entry = (Entry){.key = first, .value = lua_token_after(second)};
    } else if (token_is(first, "[") && second.length >= 2 && strchr("\"'", second.start[0]) &&
               token_is(lua_token_after(second), "]")) {
        entry->key = (Span){second.start + 1, second.length - 2};
        entry->value = lua_token_after(lua_token_after(lua_token_after(second)));
    }
    entry->end = first;
    for (int depth = 0; entry->end.length > 0; entry->end = lua_token_after(entry->end)) {
        depth += nesting(entry->end);
        if (depth < 0 || (depth == 0 && (token_is(entry->end, ",") || token_is(entry->end, ";")))) {
            break;
        }
    }
    return true;
}

static size_t line_of(const Script *script, const char *at) {
    size_t line = 1;
    for (const char *letter = buffer_text(&script->source); letter < at; letter++) {
        line += *letter == '\n';
    }
    return line;
}

static int compare_keys(const void *left, const void *right) {
    const Span *a = left;
    const Span *b = right;
    const int order = a->length != b->length ? (a->length > b->length) - (a->length < b->length)
                                             : memcmp(a->start, b->start, a->length);
    return order != 0 ? order : (a->start > b->start) - (a->start < b->start);
}

static bool check_keys_differ(const Script *script, Span brace, Error *error) {
    Span *keys = NULL;
    size_t capacity = 0;
    size_t count = 0;
    bool ok = true;
    for (Entry entry = {.end = brace}; ok && next_entry(&entry);) {
        if (entry.key.length > 0 && (ok = memory_reserve(&keys, &capacity, count + 1, sizeof *keys, error))) {
            keys[count++] = entry.key;
        }
    }
    if (count > 1) {
        qsort(keys, count, sizeof *keys, compare_keys);
    }
    for (size_t i = 1; ok && i < count; i++) {
        if (token_equal(keys[i - 1], keys[i])) {
            ok = FAIL(error, "%s:%zu: '%.*s' is already set on line %zu; keep one of them", script->path,
                      line_of(script, keys[i].start), SPAN_ARGS(keys[i]), line_of(script, keys[i - 1].start));
        }
    }
    free(keys);
    return ok;
}

bool script_source_check(const Script *script, Error *error) {
    int depth = 0;
    for (Span token = lua_token(buffer_text(&script->source)); token.length > 0;
         token = lua_token_after(token)) {
        depth = MAX(0, depth + token_is(token, "{") - token_is(token, "}"));
        if (depth > SCRIPT_DEPTH_LIMIT) {
            return FAIL(error, "%s:%zu: tables nest more than %d deep", script->path,
                        line_of(script, token.start), SCRIPT_DEPTH_LIMIT);
        }
        if (token_is(token, "{") && !check_keys_differ(script, token, error)) {
            return false;
        }
    }
    return true;
}

// Outside quotes and comments, turns $ into 0x, and a web page's no-break space into a plain one.
static bool copy_as_lua(Script *script, const char *text, Error *error) {
    const char *copied = text;
    for (Span token = lua_token(text); token.length > 0; token = lua_token_after(token)) {
        const bool dollar = token.start[0] == '$' && isxdigit((unsigned char)token.start[1]);
        if (!dollar && (uint8_t)token.start[0] < 0x80) {
            continue;
        }
        token = dollar ? token : token_character(token.start);
        buffer_append(&script->source, copied, (size_t)(token.start - copied));
        if (!dollar && !token_is(token, TOKEN_NO_BREAK_SPACE)) {
            return FAIL(error,
                        "%s:%zu: '%.*s' cannot stand outside text or a comment; text goes in straight quotes",
                        script->path, line_of(script, buffer_text(&script->source) + script->source.size),
                        SPAN_ARGS(token));
        }
        buffer_append_text(&script->source, dollar ? "0x" : " ");
        copied = token.start + token.length;
    }
    buffer_append_text(&script->source, copied);
    return true;
}

bool script_source_prepare(Script *script, const void *bytes, size_t size, Error *error) {
    Lines lines;
    if (!lines_open(&lines, bytes, size, error)) {
        return FAIL_IN(error, "%s", script->path);
    }
    if (size > 0 && memchr(bytes, '\0', size)) {
        return FAIL(error, "%s: this is not a Lua text file", script->path);
    }
    Buffer text = {0};
    for (Span line; lines_next(&lines, &line);) {
        buffer_append(&text, line.start, line.length);
        buffer_append_byte(&text, '\n');
    }
    const bool copied = buffer_ok(&text, error) && copy_as_lua(script, buffer_text(&text), error) &&
                        buffer_ok(&script->source, error);
    buffer_free(&text);
    return copied;
}

// What follows the file's own `return`, or the only `name =` in the file. Empty if there is no such place.
static Span find_value(const Script *script, Span name) {
    Span found = span_of("");
    size_t times = 0;
    int depth = 0;
    for (Span token = lua_token(buffer_text(&script->source)); token.length > 0;
         token = lua_token_after(token)) {
        depth += nesting(token);
        if (name.length == 0 && depth == 0 && token_is(token, "return")) {
            return lua_token_after(token);
        }
        if (token_equal(token, name) && token_is(lua_token_after(token), "=")) {
            found = lua_token_after(lua_token_after(token));
            times++;
        }
    }
    return times == 1 ? found : span_of("");
}

// The first token of a value; empty if the file computes it somewhere that cannot be told.
static Span place_of(const ScriptValue *value) {
    if (!value->parent) {
        return find_value(value->script, span_of(""));
    }
    Span table = place_of(value->parent);
    if (token_is_name(table)) {
        table = find_value(value->script, table);
    }
    size_t index = 0;
    for (Entry entry = {.end = table}; token_is(table, "{") && next_entry(&entry);) {
        if (value->name ? token_is(entry.key, value->name)
                        : entry.key.length == 0 && &value->parent->items[index++] == value) {
            return entry.value;
        }
    }
    return value->name && value->name[0] != '\0' ? find_value(value->script, span_of(value->name))
                                                 : span_of("");
}

bool script_check_addresses(const ScriptValue *value, Error *error) {
    int depth = 0;
    for (Span token = value ? place_of(value) : span_of(""); token.length > 0;
         token = lua_token_after(token)) {
        int64_t address = 0;
        if (token.start[0] == '0' && isdigit((unsigned char)token.start[1]) &&
            !address_parse(token, INT64_MAX, &address, error)) {
            return SCRIPT_FAIL_IN(value, error);
        }
        if ((depth += nesting(token)) <= 0) {
            break;
        }
    }
    return true;
}

size_t script_source_line(const ScriptValue *value) {
    for (; value->parent; value = value->parent) {
        const Span place = place_of(value);
        if (place.length > 0) {
            return line_of(value->script, place.start);
        }
    }
    return 0;
}
