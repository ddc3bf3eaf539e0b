// Runs a script under limits, and copies the table that it returns out of Lua. assets/sandbox.lua decides
// what the script can call.
#include <assert.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/shipped.h"
#include "profile/script_internal.h"

enum {
    MEMORY_LIMIT = 64 << 20, // for Lua, and again for the tree
    INSTRUCTION_LIMIT = 50 * 1000 * 1000,
    SECONDS_LIMIT = 2, // of processor time, so that a busy computer gives the same answer
    HOOK_PERIOD = 100,
};

// Lua puts these names before its messages. The real path could be cut short there.
#define USER_CHUNK "file"
#define SANDBOX_CHUNK "sandbox"

typedef struct Block {
    struct Block *next;
    max_align_t contents[];
} Block;

struct Sandbox {
    lua_State *lua;
    const Script *script;
    Block *blocks; // all that the values are made of
    size_t memory;
    size_t tree_memory;
    uint64_t instructions;
    clock_t started;
    int line; // the script's, when it failed
};

static Sandbox *sandbox_of(lua_State *lua) {
    void *sandbox = NULL;
    lua_getallocf(lua, &sandbox);
    return sandbox;
}

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    Sandbox *sandbox = context;
    const size_t others = sandbox->memory - (block ? old_size : 0);
    if (size == 0) {
        free(block);
        sandbox->memory = others;
        return NULL;
    }
    void *moved = size <= MEMORY_LIMIT - others ? realloc(block, size) : NULL;
    if (moved) {
        sandbox->memory = others + size;
    }
    return moved;
}

static void watch_limits(lua_State *lua, lua_Debug *event) {
    (void)event;
    Sandbox *sandbox = sandbox_of(lua);
    sandbox->instructions += HOOK_PERIOD;
    if (sandbox->instructions > INSTRUCTION_LIMIT ||
        clock() - sandbox->started > SECONDS_LIMIT * CLOCKS_PER_SEC) {
        luaL_error(lua, "it runs for too long; look for a loop that never ends");
    }
}

// The message handler: notes the innermost line of the user's own code.
static int note_line(lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame) && lua_getinfo(lua, "Sl", &frame); level++) {
        if (strcmp(frame.source, "=" USER_CHUNK) == 0) {
            sandbox_of(lua)->line = frame.currentline;
            break;
        }
    }
    return 1;
}

// Leaves the file on the stack, as a function that sees only the sandbox's globals.
static void load_file(lua_State *lua) {
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_MATHLIBNAME, luaopen_math},
                                         {LUA_UTF8LIBNAME, luaopen_utf8}};
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    }
    const Buffer *source = &sandbox_of(lua)->script->source;
    const ShippedFile *globals = shipped_find("profile/assets/sandbox.lua");
    assert(globals);
    if (luaL_loadbufferx(lua, buffer_text(source), source->size, "=" USER_CHUNK, "t") != LUA_OK ||
        luaL_loadbufferx(lua, (const char *)globals->start, (size_t)(globals->end - globals->start),
                         "=" SANDBOX_CHUNK, "t") != LUA_OK) {
        lua_error(lua);
    }
    lua_call(lua, 0, 1);
    lua_setupvalue(lua, -2, 1);
}

// Takes "chunk:line: " off the front of a message, and returns that line, or 0.
static int cut_place(const char **message, const char *chunk) {
    const size_t length = strlen(chunk);
    if (strncmp(*message, chunk, length) != 0) {
        return 0;
    }
    char *end = NULL;
    const long line = strtol(*message + length, &end, 10);
    *message = end + strspn(end, ": ");
    return (int)line;
}

static bool explain_failure(lua_State *lua, int status, Error *error) {
    const Sandbox *sandbox = sandbox_of(lua);
    const char *path = sandbox->script->path;
    if (status == LUA_ERRMEM) {
        return FAIL(error, "%s: it needs more than %d MiB of memory", path, MEMORY_LIMIT >> 20);
    }
    const char *message = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "it raised an error";
    cut_place(&message, SANDBOX_CHUNK ":");
    const int stated = cut_place(&message, USER_CHUNK ":");
    const int line = stated > 0 ? stated : sandbox->line;
    return line > 0 ? FAIL(error, "%s:%d: %s", path, line, message) : FAIL(error, "%s: %s", path, message);
}

static void *tree_allocate(lua_State *lua, size_t size, Error *error) {
    enum { BLOCK_OVERHEAD = 32 };
    Sandbox *sandbox = sandbox_of(lua);
    sandbox->tree_memory += size + BLOCK_OVERHEAD;
    if (sandbox->tree_memory > MEMORY_LIMIT) {
        error_set(error, "%s: the table that it returns is larger than %d MiB", sandbox->script->path,
                  MEMORY_LIMIT >> 20);
        return NULL;
    }
    Block *block = memory_new(1, sizeof *block + size, error);
    if (!block) {
        return NULL;
    }
    block->next = sandbox->blocks;
    sandbox->blocks = block;
    return block->contents;
}

static char *copy_text(lua_State *lua, int index, size_t *length, Error *error) {
    const char *text = lua_tolstring(lua, index, length);
    char *copy = tree_allocate(lua, *length + 1, error);
    return copy ? memcpy(copy, text, *length) : NULL;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const ScriptValue *)left)->name, ((const ScriptValue *)right)->name);
}

// Makes the table's items and its sorted fields, still without their values.
static bool lay_out_table(lua_State *lua, ScriptValue *table, Error *error) {
    size_t items = 0;
    size_t fields = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) == LUA_TSTRING) {
            fields++;
        } else if (lua_isinteger(lua, -2) && lua_tointeger(lua, -2) >= 1) {
            items++;
        } else {
            return SCRIPT_FAIL(table, error, "a key must be a name, or a place in a list counted from 1");
        }
    }
    table->items = tree_allocate(lua, (items + fields) * sizeof *table->items, error);
    if (!table->items) {
        return false;
    }
    table->count = items;
    table->fields = table->items + items;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) == LUA_TSTRING) {
            size_t length = 0;
            ScriptValue *field = &table->fields[table->field_count++];
            field->name = copy_text(lua, -2, &length, error);
            if (!field->name) {
                return false;
            }
        }
    }
    qsort(table->fields, fields, sizeof *table->fields, compare_names);
    return true;
}

static bool copy_value(lua_State *lua, ScriptValue *value, int depth, Error *error);

static bool copy_table(lua_State *lua, ScriptValue *table, int depth, Error *error) {
    if (depth > SCRIPT_DEPTH_LIMIT || !lua_checkstack(lua, 4)) {
        return SCRIPT_FAIL(table, error, "tables nest too deeply; does one hold itself?");
    }
    if (!lay_out_table(lua, table, error)) {
        return false;
    }
    for (size_t i = 0; i < table->count + table->field_count; i++) {
        ScriptValue *entry = &table->items[i];
        entry->parent = table;
        entry->script = table->script;
        if (entry->name) {
            lua_getfield(lua, -1, entry->name);
        } else {
            lua_rawgeti(lua, -1, (lua_Integer)i + 1);
        }
        if (!copy_value(lua, entry, depth + 1, error)) {
            return false;
        }
        lua_pop(lua, 1);
    }
    return true;
}

static bool copy_value(lua_State *lua, ScriptValue *value, int depth, Error *error) {
    int whole = 0;
    switch (lua_type(lua, -1)) {
    case LUA_TBOOLEAN:
        value->kind = SCRIPT_BOOLEAN;
        value->integer = lua_toboolean(lua, -1);
        return true;
    case LUA_TNUMBER:
        value->integer = lua_tointegerx(lua, -1, &whole);
        value->real = lua_tonumber(lua, -1);
        value->kind = whole ? SCRIPT_INTEGER : SCRIPT_REAL;
        return true;
    case LUA_TSTRING:
        value->kind = SCRIPT_TEXT;
        value->text = copy_text(lua, -1, &value->length, error);
        return value->text != NULL;
    case LUA_TTABLE:
        value->kind = SCRIPT_TABLE;
        return copy_table(lua, value, depth, error);
    case LUA_TNIL:
        return SCRIPT_FAIL(value, error, "it is nil, which leaves a hole in the list");
    default:
        value->kind = SCRIPT_FUNCTION;
        lua_pushvalue(lua, -1);
        value->integer = luaL_ref(lua, LUA_REGISTRYINDEX);
        return true;
    }
}

static void push_json(lua_State *lua, const json_t *json) {
    luaL_checkstack(lua, 3, NULL);
    if (json_is_array(json) || json_is_object(json)) {
        lua_newtable(lua);
        for (size_t i = 0; i < json_array_size(json); i++) {
            push_json(lua, json_array_get(json, i));
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
        const char *key = NULL;
        json_t *field = NULL;
        json_object_foreach((json_t *)json, key, field) {
            push_json(lua, field);
            lua_setfield(lua, -2, key);
        }
    } else if (json_is_string(json)) {
        lua_pushstring(lua, json_string_value(json));
    } else if (json_is_integer(json)) {
        lua_pushinteger(lua, json_integer_value(json));
    } else if (json_is_real(json)) {
        lua_pushnumber(lua, json_real_value(json));
    } else if (json_is_boolean(json)) {
        lua_pushboolean(lua, json_is_true(json));
    } else {
        lua_pushnil(lua);
    }
}

// A run of the file itself, or of one of its functions.
typedef struct {
    const ScriptValue *function;
    const json_t *argument;
    Error *error;
    const ScriptValue *result;
} Run;

static const ScriptValue *copy_result(lua_State *lua, const ScriptValue *function, Error *error) {
    static char result_name[] = "result";
    const Script *script = sandbox_of(lua)->script;
    if (!function && !lua_istable(lua, -1)) {
        error_set(error, "%s: it must end with: return { ... }", script->path);
        return NULL;
    }
    if (lua_isnil(lua, -1)) {
        (void)SCRIPT_FAIL(function, error, "it returns nothing");
        return NULL;
    }
    ScriptValue *result = tree_allocate(lua, sizeof *result, error);
    if (!result) {
        return NULL;
    }
    *result = (ScriptValue){.name = function ? result_name : NULL, .parent = function, .script = script};
    return copy_value(lua, result, 0, error) ? result : NULL;
}

static int run_protected(lua_State *lua) {
    Run *run = lua_touserdata(lua, 1);
    if (run->function) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, run->function->integer);
        push_json(lua, run->argument);
    } else {
        load_file(lua);
    }
    lua_call(lua, run->function ? 1 : 0, 1);
    run->result = copy_result(lua, run->function, run->error);
    return 0;
}

static const ScriptValue *run_limited(Sandbox *sandbox, Run run) {
    lua_State *lua = sandbox->lua;
    sandbox->instructions = 0;
    sandbox->started = clock();
    sandbox->line = 0;
    lua_settop(lua, 0);
    lua_sethook(lua, watch_limits, LUA_MASKCOUNT, HOOK_PERIOD);
    lua_pushcfunction(lua, note_line);
    lua_pushcfunction(lua, run_protected);
    lua_pushlightuserdata(lua, &run);
    const int status = lua_pcall(lua, 1, 0, 1);
    if (status != LUA_OK) {
        explain_failure(lua, status, run.error);
    }
    return run.result;
}

const ScriptValue *script_call(const ScriptValue *function, const json_t *argument, Error *error) {
    if (function->kind != SCRIPT_FUNCTION) {
        (void)SCRIPT_FAIL(function, error, "it must be a function");
        return NULL;
    }
    return run_limited(function->script->sandbox,
                       (Run){.function = function, .argument = argument, .error = error});
}

bool script_sandbox_run(Script *script, Error *error) {
    Sandbox *sandbox = memory_new(1, sizeof *sandbox, error);
    if (!sandbox) {
        return false;
    }
    script->sandbox = sandbox;
    sandbox->script = script;
    sandbox->lua = lua_newstate(allocate, sandbox);
    if (!sandbox->lua) {
        return FAIL(error, "out of memory");
    }
    script->root = run_limited(sandbox, (Run){.error = error});
    return script->root != NULL;
}

void script_sandbox_free(Sandbox *sandbox) {
    if (!sandbox) {
        return;
    }
    if (sandbox->lua) {
        lua_close(sandbox->lua);
    }
    for (Block *block = sandbox->blocks, *next = NULL; block; block = next) {
        next = block->next;
        free(block);
    }
    free(sandbox);
}
