#include "workbench/ram/saved_search.h"

#include <string.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"

enum { SAVED_VERSION = 1, SAVED_SIZE_LIMIT = 1 << 24 };
#define VERSION_KEY "frameshave_ram_search"

static bool holds_strings(const json_t *list) {
    bool strings = json_is_array(list);
    for (size_t i = 0; i < json_array_size(list); i++) {
        strings &= json_is_string(json_array_get(list, i));
    }
    return strings;
}

static bool unpack(SavedSearch *asked, json_t *saved, Error *error) {
    if (json_integer_value(json_object_get(saved, VERSION_KEY)) > SAVED_VERSION) {
        return FAIL(error, "this search was saved by a newer frameshave");
    }
    int version = 0;
    int aligned = 0;
    const char *type = NULL;
    json_t *regions = NULL;
    json_t *filters = NULL;
    if (json_unpack(saved, "{si ss sb so so sI sI}", VERSION_KEY, &version, "type", &type, "aligned",
                    &aligned, "in", &regions, "filters", &filters, "frames", &asked->frames, "played",
                    &asked->played) != 0 ||
        !holds_strings(regions) || !holds_strings(filters) || asked->frames < 0 ||
        asked->frames > MOVIE_FRAME_LIMIT) {
        return FAIL(error, "this is not a saved RAM search; choose another name");
    }
    asked->aligned = aligned;
    json_array_extend(asked->regions, regions);
    json_array_extend(asked->filters, filters);
    return expr_type_parse_any(span_of(type), &asked->type, error);
}

bool saved_search_open(SavedSearch *asked, const char *path, Error *error) {
    *asked = (SavedSearch){.type = EXPR_U8, .regions = json_array(), .filters = json_array()};
    if (!path || !file_exists(path)) {
        return true;
    }
    Buffer contents = {0};
    Lines text;
    if (!file_read(path, SAVED_SIZE_LIMIT, &contents, error)) {
        return false;
    }
    bool ok = lines_open(&text, contents.data, contents.size, error);
    json_error_t cause;
    json_t *saved = ok ? json_loadb(text.rest.start, text.rest.length, 0, &cause) : NULL;
    if (ok && !saved && strstr(buffer_text(&contents), VERSION_KEY)) {
        ok = FAIL(error, "line %d: the saved search is damaged: %s", cause.line, cause.text);
    }
    ok = ok && unpack(asked, saved, error);
    json_decref(saved);
    buffer_free(&contents);
    return ok || FAIL_IN(error, "%s", path);
}

bool saved_search_save(const SavedSearch *asked, const char *path, Error *error) {
    json_t *saved = json_pack("{si ss sb sO sO sI sI}", VERSION_KEY, SAVED_VERSION, "type",
                              expr_type_name(asked->type), "aligned", asked->aligned, "in", asked->regions,
                              "filters", asked->filters, "frames", asked->frames, "played", asked->played);
    FileWriter writer;
    bool ok = (saved || FAIL(error, "out of memory")) && file_begin(&writer, path, error);
    if (ok) {
        json_dumpf(saved, writer.stream, JSON_INDENT(2));
        fputc('\n', writer.stream);
        ok = file_commit(&writer, error);
    }
    json_decref(saved);
    return ok;
}

void saved_search_free(SavedSearch *asked) {
    json_decref(asked->regions);
    json_decref(asked->filters);
}

static json_int_t hash_play(const Game *game, size_t frames) {
    uint64_t hash = game->native     ? game->native->identity
                    : game->libretro ? game->libretro->identity
                                     : XXH3_64bits(game->rom.prg, game->rom.prg_size);
    for (size_t frame = 0; frame < frames; frame++) {
        hash = random_mix(hash ^ movie_input(&game->movie, frame));
    }
    return (json_int_t)(hash >> 16); // any reader of JSON keeps 48 bits whole
}

static bool compile_regions(const json_t *texts, const Machine *machine, const ExprScope *symbols,
                            AddressRanges *within, Error *error) {
    within->count = json_array_size(texts);
    within->items = memory_new(within->count, sizeof *within->items, error);
    for (size_t i = 0; within->items && i < within->count; i++) {
        if (!ram_region(machine, symbols, json_string_value(json_array_get(texts, i)), &within->items[i],
                        error)) {
            return FAIL_IN(error, "--in");
        }
    }
    return within->items != NULL;
}

static bool compile_filters(json_t *texts, const ExprScope *scope, size_t movie_frames, RamQuery *query,
                            Error *error) {
    if (json_array_size(texts) > FILTER_LIMIT) {
        return FAIL(error, "a search has at most %d filters", FILTER_LIMIT);
    }
    query->filters = memory_new(json_array_size(texts), sizeof *query->filters, error);
    for (size_t i = 0; query->filters && i < json_array_size(texts); i++) {
        json_t *text = json_array_get(texts, i);
        RamFilter *filter = &query->filters[query->filter_count++];
        if (!ram_filter_parse(json_string_value(text), scope, movie_frames, i > 0 ? filter - 1 : NULL, filter,
                              error)) {
            return FAIL_IN(error, "filter %zu, '%.200s'", i + 1, json_string_value(text));
        }
        Buffer exact = {0};
        ram_filter_format(filter, &exact);
        json_string_set(text, buffer_text(&exact));
        buffer_free(&exact);
    }
    return query->filters != NULL;
}

bool saved_search_compile(SavedSearch *asked, const Game *game, const Machine *machine,
                          const ExprScope *symbols, RamQuery *query, Error *error) {
    *query = (RamQuery){.type = asked->type, .aligned = asked->aligned};
    ExprScope *scope = expr_scope_new(symbols, EXPR_MEMORY, error);
    const bool compiled = scope && ram_filter_add_names(scope, asked->type, error) &&
                          compile_regions(asked->regions, machine, symbols, &query->within, error) &&
                          compile_filters(asked->filters, scope, game->movie.frames, query, error);
    expr_scope_free(scope);
    if (compiled) {
        asked->frames = (json_int_t)ram_query_frames(query);
        asked->played = hash_play(game, (size_t)asked->frames);
    }
    return compiled;
}

bool saved_search_suits(const SavedSearch *asked, const Game *game) {
    return asked->frames == 0 || asked->played == hash_play(game, (size_t)asked->frames);
}
