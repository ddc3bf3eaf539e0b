#include "expr/scope.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "expr/token.h"

struct ExprScope {
    const ExprScope *outer;
    ExprAccess access;
    Watchpoints *watchpoints;
    uint32_t slots;
    ScopeName *names;
    size_t count;
    size_t capacity;
    json_t *places; // a hash table from a name to its place in `names`
};

ExprScope *expr_scope_new(const ExprScope *outer, ExprAccess access, Error *error) {
    ExprScope *scope = memory_new(1, sizeof *scope, error);
    if (scope) {
        *scope = (ExprScope){
            .outer = outer, .access = access, .slots = outer ? outer->slots : 0, .places = json_object()};
    }
    return scope;
}

static void free_name(const ScopeName *name) {
    free(name->name);
    free(name->items);
    free(name->parameters);
    free(name->text);
}

void expr_scope_free(ExprScope *scope) {
    if (!scope) {
        return;
    }
    for (size_t i = 0; i < scope->count; i++) {
        free_name(&scope->names[i]);
    }
    free(scope->names);
    json_decref(scope->places);
    free(scope);
}

static const ScopeName *find_here(const ExprScope *scope, Span name) {
    const json_t *place = json_object_getn(scope->places, name.start, name.length);
    return place ? &scope->names[json_integer_value(place)] : NULL;
}

const ScopeName *scope_find(const ExprScope *scope, Span name) {
    const ScopeName *found = NULL;
    for (; scope && !found; scope = scope->outer) {
        found = find_here(scope, name);
    }
    return found;
}

const char *scope_nearest(const ExprScope *scope, Span name) {
    const char *pair[2] = {NULL, NULL};
    for (; scope; scope = scope->outer) {
        for (size_t i = 0; i < scope->count; i++) {
            pair[1] = scope->names[i].name;
            pair[0] = text_nearest(name, pair, 2);
        }
    }
    return pair[0];
}

ExprAccess scope_access(const ExprScope *scope) {
    return scope ? scope->access : EXPR_NO_MEMORY;
}

void expr_scope_watch(ExprScope *scope, Watchpoints *watchpoints) {
    scope->watchpoints = watchpoints;
}

Watchpoints *scope_watchpoints(const ExprScope *scope) {
    while (scope && !scope->watchpoints) {
        scope = scope->outer;
    }
    return scope ? scope->watchpoints : NULL;
}

uint32_t expr_scope_slots(const ExprScope *scope) {
    return scope->slots;
}

static bool check_identifier(Span name, Error *error) {
    if (!token_is_name(name)) {
        return FAIL(error, "'%.*s' cannot be a name; use letters, digits and _, and begin with a letter",
                    SPAN_ARGS(name));
    }
    return !token_is_keyword(name) ||
           FAIL(error, "'%.*s' is a word of the expression language; choose another name", SPAN_ARGS(name));
}

static bool check_new_name(const ExprScope *scope, Span name, Error *error) {
    return check_identifier(name, error) &&
           (!find_here(scope, name) ||
            FAIL(error, "the name '%.*s' is already taken; choose another", SPAN_ARGS(name)));
}

bool expr_scope_can_add(const ExprScope *scope, const char *name) {
    Error ignored;
    return check_new_name(scope, span_of(name), &ignored);
}

// Takes over what `entry` points at.
static bool add(ExprScope *scope, Span name, ScopeName entry, Error *error) {
    entry.scope = scope;
    entry.name = memory_format(error, "%.*s", SPAN_ARGS(name));
    const bool added =
        entry.name && check_new_name(scope, name, error) &&
        memory_reserve(&scope->names, &scope->capacity, scope->count + 1, sizeof entry, error) &&
        (json_object_set_new(scope->places, entry.name, json_integer((json_int_t)scope->count)) == 0 ||
         FAIL(error, "out of memory"));
    if (added) {
        scope->names[scope->count++] = entry;
    } else {
        free_name(&entry);
    }
    return added;
}

bool expr_scope_add_value(ExprScope *scope, const char *name, Error *error) {
    if (!add(scope, span_of(name), (ScopeName){.kind = NAME_VALUE, .number = (int32_t)scope->slots}, error)) {
        return false;
    }
    scope->slots++;
    return true;
}

void expr_scope_set_type(ExprScope *scope, const char *name, ExprType type) {
    scope->names[find_here(scope, span_of(name)) - scope->names].type = type;
}

void expr_scope_set_rom_offset(ExprScope *scope, const char *name, int32_t rom_offset) {
    scope->names[find_here(scope, span_of(name)) - scope->names].rom_offset = rom_offset;
}

bool expr_scope_add_constant(ExprScope *scope, const char *name, int32_t constant, Error *error) {
    return add(scope, span_of(name), (ScopeName){.kind = NAME_CONSTANT, .number = constant}, error);
}

bool expr_scope_add_table(ExprScope *scope, const char *name, const int32_t *items, size_t count,
                          Error *error) {
    const ScopeName table = {
        .kind = NAME_TABLE, .count = (uint32_t)count, .items = memory_new(count, sizeof *items, error)};
    if (table.items && count > 0) {
        memcpy(table.items, items, count * sizeof *items);
    }
    return table.items && add(scope, span_of(name), table, error);
}

bool expr_scope_add_symbol(ExprScope *scope, const char *name, uint32_t address, uint32_t size, ExprType type,
                           Error *error) {
    const ScopeName symbol = {.kind = NAME_SYMBOL,
                              .number = (int32_t)address,
                              .count = size,
                              .rom_offset = WATCHPOINT_ANY,
                              .type = type};
    return add(scope, span_of(name), symbol, error);
}

Span scope_parameter(const ScopeName *formula, uint32_t index) {
    Span rest = span_of(formula->parameters);
    for (uint32_t i = 0; i < index; i++) {
        span_cut(&rest, ',');
    }
    return span_trim(span_cut(&rest, ','));
}

// `list` is what follows the opening bracket. It loses the closing one.
static bool count_parameters(Span *list, uint32_t *count, Error *error) {
    if (list->length > 0 && list->start[--list->length] != ')') {
        return FAIL(error, "write a name with parameters as gap(a, b)");
    }
    for (Span rest = *list; rest.length > 0; ++*count) {
        if (!check_identifier(span_trim(span_cut(&rest, ',')), error)) {
            return false;
        }
    }
    return *count <= FORMULA_PARAMETER_LIMIT ||
           FAIL(error, "a formula takes at most %d parameters", FORMULA_PARAMETER_LIMIT);
}

bool expr_scope_add_formula(ExprScope *scope, const char *name, const char *text, Error *error) {
    Span list = span_trim(span_of(name));
    const Span stem = span_trim(span_cut(&list, '('));
    ScopeName formula = {.kind = NAME_FORMULA};
    if (!count_parameters(&list, &formula.count, error)) {
        return false;
    }
    formula.parameters = memory_format(error, "%.*s", SPAN_ARGS(list));
    formula.text = memory_format(error, "%s", text);
    if (!formula.parameters || !formula.text) {
        free_name(&formula);
        return false;
    }
    return add(scope, stem, formula, error);
}
