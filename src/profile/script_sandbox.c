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
#include "base/text.h"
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

typedef struct {
    Script *script;
    ScriptDefines *defines;
    size_t memory;
    size_t tree_memory;
    uint64_t instructions;
    clock_t started;
    int line; // the script's, when it failed
} Sandbox;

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

// define(NAME[, DEFAULT]). A default that is a number or a text decides how the user's text is read.
static int define(lua_State *lua) {
    const ScriptDefines *defines = sandbox_of(lua)->defines;
    const char *name = luaL_checkstring(lua, 1);
    const int usual = lua_type(lua, 2);
    const char *text = json_string_value(json_object_get(defines->given, name));
    json_object_set_new_nocheck(defines->asked, name, json_null());
    if (!text) {
        lua_settop(lua, 2);
        return usual != LUA_TNONE ? 1 : luaL_error(lua, "it needs --define %s=VALUE", name);
    }
    const Span word = span_trim(span_of(text));
    int64_t number = 0;
    if (usual != LUA_TSTRING && text_integer(word, INT64_MIN, INT64_MAX, &number, &(Error){0})) {
        lua_pushinteger(lua, number);
    } else if (usual == LUA_TNUMBER) {
        return lua_stringtonumber(lua, text)
                   ? 1
                   : luaL_error(lua, "--define %s: '%s' is not a number", name, text);
    } else if (usual != LUA_TSTRING && (span_is(word, "true") || span_is(word, "false"))) {
        lua_pushboolean(lua, span_is(word, "true"));
    } else if (usual == LUA_TBOOLEAN) {
        return luaL_error(lua, "--define %s: '%s' is neither true nor false", name, text);
    } else {
        lua_pushstring(lua, text);
    }
    return 1;
}

static int run_script(lua_State *lua) {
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
        return lua_error(lua);
    }
    lua_call(lua, 0, 1);
    if (sandbox_of(lua)->defines) {
        lua_pushcfunction(lua, define);
        lua_setfield(lua, -2, "define");
    }
    lua_setupvalue(lua, -2, 1);
    lua_sethook(lua, watch_limits, LUA_MASKCOUNT, HOOK_PERIOD);
    lua_call(lua, 0, 1);
    return 1;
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
    // Only Lua's lexer quotes a text, and a backslash in it is nearly always part of a Windows path.
    const char *near = strstr(message, " near '");
    error_set(error, "%s%s", message,
              near && strchr(near, '\\') && !strstr(near, "<\\") ? SCRIPT_BACKSLASH_ADVICE : "");
    return line > 0 ? FAIL_IN(error, "%s:%d", path, line) : FAIL_IN(error, "%s", path);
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
    return memory_new(size, 1, error);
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
        return SCRIPT_FAIL(table, error, "tables nest too deeply: more than %d deep; does one hold itself?",
                           SCRIPT_DEPTH_LIMIT);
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
        return SCRIPT_FAIL(value, error, "a function cannot be kept; write an expression in quotes");
    }
}

typedef struct {
    Error *error;
    bool done;
} Copy;

static int copy_result(lua_State *lua) {
    Copy *copy = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    Script *script = sandbox_of(lua)->script;
    copy->done = lua_istable(lua, -1)
                     ? copy_value(lua, &script->root, 0, copy->error)
                     : FAIL(copy->error, "%s: it must end with: return { ... }", script->path);
    return 0;
}

bool script_sandbox_run(Script *script, ScriptDefines *defines, Error *error) {
    Sandbox sandbox = {.script = script, .defines = defines, .started = clock()};
    lua_State *lua = lua_newstate(allocate, &sandbox);
    if (!lua) {
        return FAIL(error, "out of memory");
    }
    Copy copy = {.error = error};
    lua_pushcfunction(lua, note_line);
    lua_pushcfunction(lua, copy_result);
    lua_pushcfunction(lua, run_script);
    int status = lua_pcall(lua, 0, 1, 1);
    if (status == LUA_OK) {
        lua_pushlightuserdata(lua, &copy);
        status = lua_pcall(lua, 2, 0, 0);
    }
    const bool done = status == LUA_OK ? copy.done : explain_failure(lua, status, error);
    lua_close(lua);
    return done;
}
