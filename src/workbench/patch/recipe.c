#include "workbench/patch/recipe.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"

#define RECIPE_FILE "recipe.lua"

bool recipe_is_named(const char *name) {
    return path_has_extension(name, ".lua") || script_game_is_shipped(name, RECIPE_FILE);
}

static bool read_value(const ScriptValue *value, size_t block_size, AsmDefine *define, OldOperand *operand,
                       Error *error) {
    static const char *const known[] = {"offset", "type", "add", NULL};
    const int64_t range = INT64_MAX / 2; // what is read can be added without overflow
    *define = (AsmDefine){span_of(value->name), 0};
    if (value->kind != SCRIPT_TABLE) {
        return script_integer(value, -range, range, &define->value, error);
    }
    const ScriptValue *type = script_field(value, "type");
    const char *type_name = "";
    return script_check_fields(value, known, error) && script_require(value, "offset", error) &&
           script_require(value, "type", error) && script_text(type, &type_name, error) &&
           (expr_type_parse(span_of(type_name), &operand->type, error) || SCRIPT_FAIL_IN(type, error)) &&
           (operand->type.size <= block_size || SCRIPT_FAIL(type, error, "it is wider than the block")) &&
           script_unsigned(script_field(value, "offset"), 0, (uint32_t)block_size - operand->type.size,
                           &operand->offset, error) &&
           script_integer(script_field(value, "add"), -range, range, &define->value, error);
}

static bool read_values(const ScriptValue *values, CodeBlock *block, Error *error) {
    if (!script_check_map(values, error)) {
        return false;
    }
    block->define_count = values ? values->field_count : 0;
    if (block->define_count > ASSEMBLY_DEFINE_LIMIT) {
        return SCRIPT_FAIL(values, error, "the limit is %d values", ASSEMBLY_DEFINE_LIMIT);
    }
    for (size_t i = 0; i < block->define_count; i++) {
        if (!read_value(&values->fields[i], block->size, &block->defines[i], &block->old_operands[i],
                        error)) {
            return false;
        }
    }
    return true;
}

static bool read_source(const ScriptValue *table, const char *name, AsmSource *source, Error *error) {
    const char *text = "";
    const char *path = script_name(table->script);
    const bool read = script_text(script_field(table, name), &text, error);
    *source = (AsmSource){span_of(text), name, file_exists(path) ? path : NULL, .confined = true};
    return read;
}

static bool read_block(const ScriptValue *table, CodeBlock *block, Error *error) {
    static const char *const known[] = {"at",  "bank", "size",  "expect", "values",
                                        "old", "code", "force", NULL};
    int64_t address = 0;
    int64_t bank = ANY_BANK;
    int64_t size = 0;
    const bool placed = script_check_fields(table, known, error) && script_require(table, "at", error) &&
                        script_require(table, "size", error) && script_require(table, "code", error) &&
                        script_check_addresses(script_field(table, "at"), error) &&
                        script_integer(script_field(table, "at"), 0, INT64_MAX, &address, error) &&
                        script_integer(script_field(table, "bank"), 0, INT16_MAX, &bank, error) &&
                        script_integer(script_field(table, "size"), 1, BLOCK_SIZE_LIMIT, &size, error);
    *block = (CodeBlock){.address = (uint64_t)address, .bank = (int32_t)bank, .size = (size_t)size};
    return placed && script_text(script_field(table, "expect"), &block->expect, error) &&
           script_boolean(script_field(table, "force"), &block->force, error) &&
           read_values(script_field(table, "values"), block, error) &&
           read_source(table, "old", &block->old, error) && read_source(table, "code", &block->code, error);
}

bool recipe_load(Recipe *recipe, const char *name, Error *error) {
    static const char *const known[] = {"format", "name", "notes", "blocks", NULL};
    *recipe = (Recipe){.script = script_load_game(name, RECIPE_FILE, error), .name = "", .notes = ""};
    if (!recipe->script) {
        return false;
    }
    const ScriptValue *root = script_root(recipe->script);
    const ScriptValue *blocks = script_field(root, "blocks");
    if (!script_check_version(root, "format", RECIPE_FORMAT, error) ||
        !script_check_fields(root, known, error) ||
        !script_text(script_field(root, "name"), &recipe->name, error) ||
        !script_text(script_field(root, "notes"), &recipe->notes, error) ||
        !script_require(root, "blocks", error) || !script_check_list(blocks, 1, RECIPE_BLOCK_LIMIT, error)) {
        return false;
    }
    recipe->blocks = memory_new(blocks->count, sizeof *recipe->blocks, error);
    for (; recipe->blocks && recipe->block_count < blocks->count; recipe->block_count++) {
        if (!read_block(&blocks->items[recipe->block_count], &recipe->blocks[recipe->block_count], error)) {
            return false;
        }
    }
    return recipe->blocks != NULL;
}

void recipe_free(Recipe *recipe) {
    script_free(recipe->script);
    free(recipe->blocks);
    *recipe = (Recipe){0};
}

// By file offset, since two addresses can name the same bytes of a ROM.
static bool check_apart(const Recipe *recipe, const size_t *offsets, size_t latest, Error *error) {
    for (size_t i = 0; i < latest; i++) {
        if (offsets[i] < offsets[latest] + recipe->blocks[latest].size &&
            offsets[latest] < offsets[i] + recipe->blocks[i].size) {
            return FAIL(error, "it overlaps block %zu", i + 1);
        }
    }
    return true;
}

PatchVerdict recipe_apply(const Recipe *recipe, Buffer *file, Buffer *text, Buffer *warnings, Error *error) {
    size_t offsets[RECIPE_BLOCK_LIMIT];
    for (size_t i = 0; i < recipe->block_count; i++) {
        BlockResult result;
        PatchVerdict verdict = block_replace(&recipe->blocks[i], file, &result, warnings, error);
        buffer_format(text, "%s\n", buffer_text(&result.text));
        buffer_free(&result.text);
        offsets[i] = result.offset;
        verdict = verdict == PATCH_DONE ? patch_verdict(check_apart(recipe, offsets, i, error)) : verdict;
        if (verdict != PATCH_DONE) {
            script_locate(&script_field(script_root(recipe->script), "blocks")->items[i], error);
            return verdict;
        }
    }
    return PATCH_DONE;
}
