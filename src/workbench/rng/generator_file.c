#include "workbench/rng/generator_file.h"

#include <inttypes.h>

enum { SHIFTS_LIMIT = 16 };

bool generator_read_state(const Generator *generator, const ScriptValue *value, uint64_t *state,
                          Error *error) {
    int64_t number = 0;
    if (!value) {
        return true;
    }
    if (value->kind == SCRIPT_TEXT) {
        return generator_parse_state(generator, span_of(value->text), state, error) ||
               SCRIPT_FAIL_IN(value, error);
    }
    if (!script_integer(value, INT64_MIN, INT64_MAX, &number, error)) {
        return false;
    }
    *state = (uint64_t)number;
    return *state < generator->size ||
           SCRIPT_FAIL(value, error, "%" PRId64 " is out of range; give 0 to %s", number,
                       generator_state_text(generator, (uint64_t)(generator->size - 1)).text);
}

static bool read_lcg(const ScriptValue *table, uint32_t bits, Generator *generator, Error *error) {
    static const char *const known[] = {"kind", "bits", "output", "modulus", "multiplier", "increment", NULL};
    const ScriptValue *given = script_field(table, "modulus");
    int64_t modulus = 0;
    if (!script_check_fields(table, known, error) || !script_integer(given, 2, INT64_MAX, &modulus, error)) {
        return false;
    }
    if ((bits != 0) == (given != NULL)) {
        return SCRIPT_FAIL(table, error, "give either 'bits' or 'modulus'");
    }
    *generator = generator_lcg(0, 0, given ? (Wide)modulus : (Wide)1 << bits);
    return script_require(table, "multiplier", error) &&
           generator_read_state(generator, script_field(table, "multiplier"), generator->step.columns,
                                error) &&
           generator_read_state(generator, script_field(table, "increment"), &generator->step.constant,
                                error);
}

// A mask, or a list of bit numbers.
static bool read_taps(const Generator *generator, const ScriptValue *list, uint64_t *taps, Error *error) {
    if (list->kind != SCRIPT_TABLE) {
        return generator_read_state(generator, list, taps, error);
    }
    for (size_t i = 0; i < list->count; i++) {
        int64_t bit = 0;
        if (!script_integer(&list->items[i], 0, generator->bits - 1, &bit, error)) {
            return false;
        }
        *taps |= (uint64_t)1 << bit;
    }
    return script_check_list(list, 1, WORD_BITS, error);
}

static bool read_register(const ScriptValue *table, GeneratorKind kind, Generator *generator, Error *error) {
    static const char *const known[] = {"kind", "bits", "output", "shift", "taps", "inverted", NULL};
    static const char *const directions[] = {"right", "left"};
    size_t left = 0;
    uint64_t taps = 0;
    bool inverted = false;
    if (!script_check_fields(table, known, error) || !script_require(table, "shift", error) ||
        !script_choice(script_field(table, "shift"), directions, COUNT_OF(directions), &left, error) ||
        !script_boolean(script_field(table, "inverted"), &inverted, error) ||
        !script_require(table, "taps", error) ||
        !read_taps(generator, script_field(table, "taps"), &taps, error)) {
        return false;
    }
    *generator = generator_shift_register(kind, generator->bits, taps, left, inverted);
    return true;
}

static bool read_xorshift(const ScriptValue *table, Generator *generator, Error *error) {
    static const char *const known[] = {"kind", "bits", "output", "shifts", NULL};
    const ScriptValue *list = script_field(table, "shifts");
    if (!script_check_fields(table, known, error) || !script_require(table, "shifts", error) ||
        !script_check_list(list, 1, SHIFTS_LIMIT, error)) {
        return false;
    }
    int32_t shifts[SHIFTS_LIMIT];
    const int64_t most = generator->bits - 1;
    for (size_t i = 0; i < list->count; i++) {
        int64_t shift = 0;
        if (!script_integer(&list->items[i], -most, most, &shift, error)) {
            return false;
        }
        if (shift == 0) {
            return SCRIPT_FAIL(&list->items[i], error, "a shift of 0 would clear the state");
        }
        shifts[i] = (int32_t)shift;
    }
    *generator = generator_xorshift(generator->bits, shifts, list->count);
    return true;
}

static bool read_linear(const ScriptValue *table, Generator *generator, Error *error) {
    static const char *const known[] = {"kind", "bits", "output", "columns", "constant", NULL};
    const ScriptValue *list = script_field(table, "columns");
    bool ok =
        script_check_fields(table, known, error) && script_require(table, "columns", error) &&
        script_check_list(list, generator->bits, generator->bits, error) &&
        generator_read_state(generator, script_field(table, "constant"), &generator->step.constant, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        ok = generator_read_state(generator, &list->items[i], &generator->step.columns[i], error);
    }
    return ok;
}

static bool read_step(const ScriptValue *table, Generator *generator, Error *error) {
    size_t kind = 0;
    int64_t bits = 0;
    if (!script_require(table, "kind", error) ||
        !script_choice(script_field(table, "kind"), generator_kind_names, GENERATOR_KINDS, &kind, error) ||
        !script_integer(script_field(table, "bits"), 1, WORD_BITS, &bits, error)) {
        return false;
    }
    if (kind == GENERATOR_LCG) {
        return read_lcg(table, (uint32_t)bits, generator, error);
    }
    *generator = generator_linear((uint32_t)bits, &(RngJump){0});
    return script_require(table, "bits", error) &&
           (kind == GENERATOR_XORSHIFT ? read_xorshift(table, generator, error)
            : kind == GENERATOR_LINEAR ? read_linear(table, generator, error)
                                       : read_register(table, (GeneratorKind)kind, generator, error));
}

static bool read_output(const ScriptValue *table, Generator *generator, Error *error) {
    static const char *const known[] = {"shift", "bits", "scaled", NULL};
    if (!script_check_fields(table, known, error) ||
        !script_unsigned(script_field(table, "shift"), 0, generator->bits - 1, &generator->output_shift,
                         error)) {
        return false;
    }
    generator->output_bits = generator->bits - generator->output_shift;
    return script_unsigned(script_field(table, "bits"), 1, generator->output_bits, &generator->output_bits,
                           error) &&
           script_boolean(script_field(table, "scaled"), &generator->scaled, error);
}

bool generator_read(const ScriptValue *root, Generator *generator, Error *error) {
    static const char *const known[] = {"format", "generator", "settings", "memory", "events", NULL};
    const ScriptValue *table = script_field(root, "generator");
    return script_check_version(root, "format", 1, error) && script_require(root, "generator", error) &&
           script_check_fields(root, known, error) && read_step(table, generator, error) &&
           read_output(script_field(table, "output"), generator, error);
}

bool generator_load(const char *game, Generator *generator, Error *error) {
    Script *script = script_load_game(game, "rng.lua", error);
    const bool ok = script && generator_read(script_root(script), generator, error);
    script_free(script);
    return ok;
}

void generator_describe(const Generator *generator, Buffer *text) {
    const bool columns = generator->kind == GENERATOR_LINEAR || generator->kind == GENERATOR_XORSHIFT;
    buffer_format(text, "{ kind = \"%s\", ",
                  generator_kind_names[columns ? GENERATOR_LINEAR : generator->kind]);
    if (is_power_of_two(generator->size)) {
        buffer_format(text, "bits = %u, ", generator->bits);
    } else {
        buffer_format(text, "modulus = %s, ", wide_text(generator->size).text);
    }
    if (generator->kind == GENERATOR_LCG) {
        buffer_format(text, "multiplier = 0x%" PRIX64 ", increment = 0x%" PRIX64 " }",
                      generator->step.columns[0], generator->step.constant);
    } else if (columns) {
        buffer_format(text, "constant = 0x%" PRIX64 ", columns = {", generator->step.constant);
        for (uint32_t i = 0; i < generator->bits; i++) {
            buffer_format(text, "%s 0x%" PRIX64, i > 0 ? "," : "", generator->step.columns[i]);
        }
        buffer_append_text(text, " } }");
    } else {
        buffer_format(text, "shift = \"%s\", taps = %s%s }", generator->left ? "left" : "right",
                      generator_state_text(generator, generator->taps).text,
                      generator->inverted ? ", inverted = true" : "");
    }
}
