// A code patch kept as one Lua file: its blocks, each with its place, its checks and its source.
#pragma once

#include "profile/script.h"
#include "workbench/patch/code/block.h"

enum { RECIPE_FORMAT = 1, RECIPE_BLOCK_LIMIT = 256 };

typedef struct {
    Script *script;
    const char *name; // both "" if the recipe gives none
    const char *notes;
    CodeBlock *blocks;
    size_t block_count;
} Recipe;

// Whether `name` is a .lua file or a game with a shipped recipe.
bool recipe_is_named(const char *name);
// The caller frees the recipe whether or not this succeeds.
bool recipe_load(Recipe *recipe, const char *name, Error *error);
void recipe_free(Recipe *recipe);

// Replaces the blocks in order, and adds what each shows to `text`. After a failure `file` may hold some.
PatchVerdict recipe_apply(const Recipe *recipe, Buffer *file, Buffer *text, Buffer *warnings, Error *error);
