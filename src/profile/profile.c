#include "profile/profile.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"

enum { PROFILE_VERSION = 1, STAGE_LIMIT = 4096, RANGE_LIMIT = 65536, USUAL_COAST_FRAMES = 600 };

static const char *const profile_fields[] = {
    "version", "rom",      "start",    "symbols",   "emulator", "core",   "core_options", "keys",
    "vars",    "inputs",   "goal",     "fail",      "score",    "stages", "position",     "state",
    "ignore",  "moves",    "strategy", "objective", "coast",    "width",  "max_frames",   "seed",
    "level",   "progress", "program",  "pose",      NULL};

// A list of one may be written without its braces.
typedef struct {
    const ScriptValue *items;
    size_t count;
} List;

static bool read_list(const ScriptValue *value, size_t most, List *list, Error *error) {
    const bool bare = !value || value->kind != SCRIPT_TABLE;
    *list = bare ? (List){value, value ? 1 : 0} : (List){value->items, value->count};
    return bare || script_check_list(value, 0, most, error);
}

static bool read_symbols(Profile *profile, const Symbols *given, Error *error) {
    List files;
    bool ok = read_list(script_field(profile->root, "symbols"), SIZE_MAX, &files, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        char *path = NULL;
        ok = script_path(&files.items[i], &path, error) &&
             (symbols_load(&profile->symbols, path, error) || SCRIPT_FAIL_IN(&files.items[i], error));
        free(path);
    }
    for (size_t i = 0; ok && given && i < given->count; i++) {
        const Symbol *symbol = &given->items[i];
        ok = symbols_add(&profile->symbols, *symbol, span_of(symbol->name), span_of(symbol->comment), error);
    }
    return ok;
}

// The expressions of moves are compiled only once there is a machine.
static void foresee_watchpoints(const ExprScope *scope, const ScriptValue *value) {
    if (value->kind == SCRIPT_TEXT) {
        expr_scope_foresee(scope, value->text);
    }
    for (size_t i = 0; i < value->count + value->field_count; i++) {
        foresee_watchpoints(scope, i < value->count ? &value->items[i] : &value->fields[i - value->count]);
    }
}

// A profile may come from a stranger, so it never says which program is run.
static bool read_program(Profile *profile, const char *game, Error *error) {
    const ScriptValue *table = script_field(profile->root, "program");
    return !table ||
           ((game || SCRIPT_FAIL(table, error, "name the program on the command line, with --rom")) &&
            (profile->program = program_table_read(table, game, &profile->symbols, error)));
}

static bool read_names(Profile *profile, Error *error) {
    profile->symbol_scope = symbols_scope(&profile->symbols, error);
    profile->scope =
        profile->symbol_scope ? expr_scope_new(profile->symbol_scope, EXPR_MEMORY_AND_START, error) : NULL;
    if (!profile->scope) {
        return false;
    }
    expr_scope_watch(profile->scope, &profile->watchpoints);
    return expr_scope_add_value(profile->scope, "frame", error) &&
           script_variables(script_field(profile->root, "vars"), profile->scope, error);
}

static bool read_core(Profile *profile, Error *error) {
    const ScriptValue *core = script_field(profile->root, "core");
    const ScriptValue *options = script_field(profile->root, "core_options");
    const ScriptValue *keys_field = script_field(profile->root, "keys");
    LibretroRequest *request = &profile->core;
    List keys;
    if (!script_text(core, &request->core, error) || !script_check_map(options, error) ||
        !read_list(keys_field, LIBRETRO_KEY_LIMIT, &keys, error)) {
        return false;
    }
    const size_t option_count = options ? options->field_count : 0;
    LibretroOption *pairs = memory_new(option_count, sizeof *pairs, error);
    const char **names = memory_new(keys.count, sizeof *names, error);
    *request = (LibretroRequest){.core = request->core,
                                 .profile = script_name(core ? core->script : profile->script),
                                 .options = pairs,
                                 .keys = names,
                                 .key_count = keys.count};
    bool ok = pairs && names;
    for (size_t i = 0; ok && i < keys.count; i++) {
        ok = script_text(&keys.items[i], &names[i], error);
    }
    for (size_t i = 0; ok && i < option_count; i++) {
        const ScriptValue *option = &options->fields[i];
        const char *text = option->integer ? "true" : "false";
        const bool number = option->kind == SCRIPT_INTEGER || option->kind == SCRIPT_REAL;
        ok = number || option->kind == SCRIPT_BOOLEAN || script_text(option, &text, error);
        char *value = number ? memory_format(error, "%.15g", option->real)
                      : strcmp(option->name, "host_firmware") == 0
                          ? path_beside(script_name(option->script), text, error)
                          : memory_format(error, "%s", text);
        pairs[request->option_count++] = (LibretroOption){option->name, value};
        ok = ok && value;
    }
    return ok;
}

static bool read_combinations(Profile *profile, const ScriptValue *sets, const ScriptValue *when,
                              size_t *capacity, Error *error) {
    bool is_last = false;
    for (size_t number = 0; !is_last; number++) {
        if (profile->input_count == PROFILE_INPUT_LIMIT) {
            return SCRIPT_FAIL(sets, error, "there are more than %d inputs", PROFILE_INPUT_LIMIT);
        }
        if (!memory_reserve(&profile->inputs, capacity, profile->input_count + 1, sizeof *profile->inputs,
                            error)) {
            return false;
        }
        ProfileInput *input = &profile->inputs[profile->input_count++];
        *input = (ProfileInput){.buttons = sets};
        if (!script_combination(sets, number, &input->text, &is_last, error) ||
            !script_expr(when, profile->scope, &input->when, error)) {
            return false;
        }
    }
    return true;
}

// An item is buttons, or a group that shares a condition: { "A", "Left+A", when = "on_ground" }.
static bool read_input_group(Profile *profile, const ScriptValue *item, size_t *capacity, Error *error) {
    const ScriptValue *when = script_field(item, "when");
    const List group = item->kind == SCRIPT_TABLE ? (List){item->items, item->count} : (List){item, 1};
    if (item->field_count > (when ? 1 : 0) || group.count == 0) {
        return SCRIPT_FAIL(item, error, "write it as { \"A\", \"Left+A\", when = \"CONDITION\" }");
    }
    bool ok = true;
    for (size_t i = 0; ok && i < group.count; i++) {
        ok = read_combinations(profile, &group.items[i], when, capacity, error);
    }
    return ok;
}

static bool read_inputs(Profile *profile, Error *error) {
    const ScriptValue *inputs = script_field(profile->root, "inputs");
    size_t capacity = 0;
    if (inputs && inputs->kind == SCRIPT_TEXT) {
        return read_combinations(profile, inputs, NULL, &capacity, error);
    }
    bool ok = script_check_list(inputs, 1, SIZE_MAX, error);
    for (size_t i = 0; ok && inputs && i < inputs->count; i++) {
        ok = read_input_group(profile, &inputs->items[i], &capacity, error);
    }
    return ok;
}

// A stage fails by its own condition and by the profile's.
static bool read_fail(const Profile *profile, const ScriptValue *own, Expr **fail, Error *error) {
    Expr *common = NULL;
    bool ok = script_expr(script_field(profile->root, "fail"), profile->scope, &common, error) &&
              script_expr(own, profile->scope, fail, error);
    if (!*fail) {
        *fail = common;
        return ok;
    }
    if (common) {
        // The line breaks end any comment.
        char *either = memory_format(error, "(%s\n) or (%s\n)", expr_text(common), expr_text(*fail));
        expr_free(*fail);
        *fail = either ? expr_compile(profile->scope, either, error) : NULL;
        ok = *fail || SCRIPT_FAIL_IN(own, error);
        free(either);
    }
    expr_free(common);
    return ok;
}

// `table` is an item of `stages`, or the profile itself.
static bool read_stage(Profile *profile, const ScriptValue *table, Error *error) {
    ProfileStage *stage = &profile->stages[profile->stage_count++];
    const ScriptValue *score = script_field(table, "score");
    return script_expr(script_field(table, "goal"), profile->scope, &stage->goal, error) &&
           script_expr(score ? score : script_field(profile->root, "score"), profile->scope, &stage->score,
                       error) &&
           read_fail(profile, table == profile->root ? NULL : script_field(table, "fail"), &stage->fail,
                     error);
}

static bool read_stages(Profile *profile, Error *error) {
    static const char *const stage_fields[] = {"goal", "score", "fail", NULL};
    const ScriptValue *stages = script_field(profile->root, "stages");
    const bool final_goal = script_field(profile->root, "goal") != NULL;
    const size_t count = stages ? stages->count : 0;
    profile->stages = memory_new(count + 1, sizeof *profile->stages, error);
    bool ok = profile->stages && script_check_list(stages, 0, STAGE_LIMIT, error);
    for (size_t i = 0; ok && i < count; i++) {
        const ScriptValue *stage = &stages->items[i];
        ok = script_check_fields(stage, stage_fields, error) &&
             ((i + 1 == count && !final_goal) || script_require(stage, "goal", error)) &&
             read_stage(profile, stage, error);
    }
    return ok && ((count > 0 && !final_goal) || read_stage(profile, profile->root, error));
}

static bool read_position(Profile *profile, Error *error) {
    List axes;
    bool ok = read_list(script_field(profile->root, "position"), PROFILE_POSITION_LIMIT, &axes, error);
    for (size_t i = 0; ok && i < axes.count; i++) {
        ok =
            script_expr(&axes.items[i], profile->scope, &profile->position[profile->position_count++], error);
    }
    const ScriptValue *pose = script_field(profile->root, "pose");
    return ok && (!pose || script_expr(pose, profile->scope, &profile->pose, error));
}

static bool read_range(const ScriptValue *value, const ExprScope *scope, AddressRange *range, Error *error) {
    if (value->kind == SCRIPT_TEXT) {
        return expr_address_range(scope, span_of(value->text), &range->first, &range->last, error) ||
               SCRIPT_FAIL_IN(value, error);
    }
    if (value->integer < 0) {
        return SCRIPT_FAIL(value, error,
                           "Lua has subtracted these; put a range in quotes, as in \"$10-$1F\"");
    }
    const bool read = script_unsigned(value, 0, UINT32_MAX, &range->first, error);
    range->last = range->first;
    return read;
}

static bool read_ranges(const Profile *profile, const char *field, AddressRanges *ranges, Error *error) {
    List list;
    const ScriptValue *value = script_field(profile->root, field);
    if (!read_list(value, RANGE_LIMIT, &list, error) || !script_check_addresses(value, error)) {
        return false;
    }
    ranges->items = memory_new(list.count, sizeof *ranges->items, error);
    bool ok = ranges->items != NULL;
    for (size_t i = 0; ok && i < list.count; i++) {
        ok = read_range(&list.items[i], profile->scope, &ranges->items[ranges->count++], error);
    }
    return ok;
}

static bool read_count(const Profile *profile, const char *field, uint32_t *count, Error *error) {
    return script_unsigned(script_field(profile->root, field), 1, INT32_MAX, count, error);
}

static bool read_objective(Profile *profile, Error *error) {
    static const char *const names[] = {"frames", "last_input", "score"};
    const ScriptValue *field = script_field(profile->root, "objective");
    const ProfileStage *last = &profile->stages[profile->stage_count - 1];
    size_t objective = last->goal ? OBJECTIVE_FRAMES : OBJECTIVE_SCORE;
    if (!script_choice(field, names, COUNT_OF(names), &objective, error)) {
        return false;
    }
    profile->objective = (Objective)objective;
    const bool by_score = objective == OBJECTIVE_SCORE;
    return !field || (by_score ? last->score : last->goal) ||
           SCRIPT_FAIL(field, error, "this objective needs a '%s'", by_score ? "score" : "goal");
}

static bool read_settings(Profile *profile, Error *error) {
    profile->strategy = script_field(profile->root, "strategy");
    profile->emulator = script_field(profile->root, "emulator");
    profile->moves = script_field(profile->root, "moves");
    if (profile->moves) {
        foresee_watchpoints(profile->scope, profile->moves);
    }
    profile->coast_frames = USUAL_COAST_FRAMES;
    int64_t seed = 0;
    const bool read = read_count(profile, "width", &profile->width, error) &&
                      read_count(profile, "max_frames", &profile->max_frames, error) &&
                      read_count(profile, "coast", &profile->coast_frames, error) &&
                      script_integer(script_field(profile->root, "seed"), 0, INT64_MAX, &seed, error);
    profile->seed = (uint64_t)seed;
    return read && read_objective(profile, error);
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

static uint64_t hash_value(uint64_t hash, const ScriptValue *value) {
    hash = random_mix(hash + value->kind) + (uint64_t)value->integer + value->count;
    hash = XXH3_64bits_withSeed(&value->real, sizeof value->real, hash);
    hash = hash_text(hash_text(hash, value->name ? value->name : ""), value->text ? value->text : "");
    for (size_t i = 0; i < value->count; i++) {
        hash = hash_value(hash, &value->items[i]);
    }
    for (size_t i = 0; i < value->field_count; i++) {
        hash = hash_value(hash, &value->fields[i]);
    }
    return hash;
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0) {
        names++;
    }
    return *names != NULL;
}

// With `goal_only` it leaves out the fields that only guide the search.
static uint64_t fingerprint(const Profile *profile, bool goal_only) {
    static const char *const paths[] = {"rom", "start", "core", "symbols", NULL};
    static const char *const guides[] = {"position", "pose",  "progress", "state", "ignore",
                                         "strategy", "width", "seed",     NULL};
    static const char *const guides_to_a_goal[] = {"score", "max_frames", NULL};
    uint64_t hash = 0;
    for (size_t i = 0; i < profile->root->field_count; i++) {
        const ScriptValue *field = &profile->root->fields[i];
        const bool guides_only = is_among(field->name, guides) || (profile->objective != OBJECTIVE_SCORE &&
                                                                   is_among(field->name, guides_to_a_goal));
        hash = is_among(field->name, paths) || (goal_only && guides_only) ? hash : hash_value(hash, field);
    }
    for (size_t i = 0; i < profile->symbols.count; i++) {
        const Symbol *symbol = &profile->symbols.items[i];
        hash = hash_text(hash_text(hash + (uint64_t)symbol->address, symbol->name),
                         expr_type_name(symbol->type));
    }
    return hash;
}

Profile *profile_for_game(Script *script, const Symbols *symbols, const char *game, Error *error) {
    Profile *profile = memory_new(1, sizeof *profile, error);
    if (!profile) {
        script_free(script);
        return NULL;
    }
    const ScriptValue *root = script_root(script);
    profile->script = script;
    profile->root = root;
    if (!script_check_version(root, "version", PROFILE_VERSION, error) ||
        !script_check_fields(root, profile_fields, error) ||
        !script_path(script_field(root, "rom"), &profile->rom, error) ||
        !script_path(script_field(root, "start"), &profile->start, error) || !read_core(profile, error) ||
        !read_symbols(profile, symbols, error) || !read_program(profile, game, error) ||
        !read_names(profile, error) || !read_inputs(profile, error) || !read_stages(profile, error) ||
        !read_position(profile, error) ||
        !script_expr(script_field(root, "level"), profile->scope, &profile->level, error) ||
        !read_ranges(profile, "state", &profile->state, error) ||
        !read_ranges(profile, "progress", &profile->progress, error) ||
        !read_ranges(profile, "ignore", &profile->ignore, error) || !read_settings(profile, error)) {
        if (profile->symbols.stripped && strstr(error->text, "there is no name")) {
            error_set(error,
                      "%s. The program is stripped: use a build that keeps its symbols, or find addresses "
                      "with `ram`",
                      error->text);
        }
        profile_free(profile);
        return NULL;
    }
    profile->fingerprint = fingerprint(profile, false);
    profile->goal_fingerprint = fingerprint(profile, true);
    return profile;
}

Profile *profile_from_script(Script *script, const Symbols *symbols, Error *error) {
    return profile_for_game(script, symbols, NULL, error);
}

Profile *profile_load(const char *path, const Symbols *symbols, Error *error) {
    Script *script = script_load_extended(path, NULL, error);
    return script ? profile_from_script(script, symbols, error) : NULL;
}

Profile *profile_empty(Error *error) {
    static const char source[] = "return {}";
    Script *script = script_parse("an empty profile", source, sizeof source - 1, error);
    return script ? profile_from_script(script, NULL, error) : NULL;
}

void profile_free(Profile *profile) {
    if (!profile) {
        return;
    }
    for (size_t i = 0; i < profile->input_count; i++) {
        free(profile->inputs[i].text);
        expr_free(profile->inputs[i].when);
    }
    for (size_t i = 0; i < profile->stage_count; i++) {
        expr_free(profile->stages[i].goal);
        expr_free(profile->stages[i].score);
        expr_free(profile->stages[i].fail);
    }
    for (size_t i = 0; i < profile->position_count; i++) {
        expr_free(profile->position[i]);
    }
    expr_free(profile->pose);
    for (size_t i = 0; i < profile->core.option_count; i++) {
        free((void *)profile->core.options[i].value);
    }
    free((void *)profile->core.options);
    free((void *)profile->core.keys);
    expr_free(profile->level);
    free(profile->inputs);
    free(profile->stages);
    free(profile->state.items);
    free(profile->ignore.items);
    free(profile->progress.items);
    free(profile->program);
    free(profile->rom);
    free(profile->start);
    expr_scope_free(profile->scope);
    expr_scope_free(profile->symbol_scope);
    symbols_free(&profile->symbols);
    script_free(profile->script);
    free(profile);
}

bool profile_inputs(const Profile *profile, const Machine *machine, Input *inputs, Error *error) {
    for (size_t i = 0; i < profile->input_count; i++) {
        if (!buttons_parse(profile->inputs[i].text, machine, &inputs[i], error)) {
            return SCRIPT_FAIL_IN(profile->inputs[i].buttons, error);
        }
    }
    return true;
}
