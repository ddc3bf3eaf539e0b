// `demo`: searches a game that is built into the program, or writes out its files.
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/shipped.h"
#include "cli/command.h"

enum { DEMO_FILE_LIMIT = 1 << 24 };

// Whether a file lies in the same shipped folder as a cartridge.
static bool is_demo_file(const ShippedFile *file) {
    const size_t folder_length = (size_t)(path_name(file->name) - file->name);
    for (const ShippedFile *other = shipped_files; other->name; other++) {
        if (path_has_extension(other->name, ".nes") && strncmp(other->name, file->name, folder_length) == 0) {
            return true;
        }
    }
    return false;
}

// A file that is already there may hold the user's changes, so it stays.
static bool write_unless_present(const ShippedFile *file, const char *path, Error *error) {
    const size_t size = (size_t)(file->end - file->start);
    if (!file_exists(path)) {
        return file_write(path, file->start, size, error);
    }
    Buffer present = {0};
    const bool read = file_read(path, DEMO_FILE_LIMIT, &present, error);
    if (read && (present.size != size || memcmp(present.data, file->start, size) != 0)) {
        print_warning("%s differs from the built-in file and was kept; delete it to get a new one", path);
    }
    buffer_free(&present);
    return read;
}

static Status write_files(const Call *call, const char *folder, Error *error) {
    json_t *paths = json_array();
    bool ok = folder_create(folder, error);
    for (const ShippedFile *file = shipped_files; ok && file->name; file++) {
        if (is_demo_file(file)) {
            char *path = memory_format(error, "%s/%s", folder, path_name(file->name));
            ok = path && write_unless_present(file, path, error);
            if (ok && !call->json) {
                puts(path);
            }
            json_array_append_new(paths, json_string(path));
            free(path);
        }
    }
    if (ok && call->json) {
        return print_json(json_pack("{so}", "files", paths), STATUS_DONE, error);
    }
    json_decref(paths);
    return ok ? STATUS_DONE : STATUS_BAD_INPUT;
}

static Status run_demo(const Call *call, Error *error) {
    const char *folder = NULL;
    return call_require(call, "files", &folder, error) ? write_files(call, folder, error) : STATUS_BAD_INPUT;
}

static const Option demo_options[] = {
    {"files", "DIR", "do not search: write the built-in games, profiles and movies into DIR", 0},
    {0},
};

const Command demo_commands[] = {
    {.name = "demo",
     .words = "[pool]",
     .most_words = 1,
     .summary = "Search a built-in game",
     .example = "frameshave demo --files .",
     .options = {demo_options},
     .run = run_demo},
    {0},
};
