#include "machine/libretro/setup.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/archive.h"
#include "base/child.h"
#include "base/disk.h"
#include "base/file.h"
#include "base/file_tree.h"
#include "base/memory.h"
#include "machine/libretro/keys.h"

static_assert((int)LIBRETRO_USUAL_KEYS == (int)LIBRETRO_KEY_LIMIT, "the usual keys fill an Input");

enum { USUAL_TIMEOUT = 10, ZIPPED_ROM_LIMIT = 64 << 20 };

// The file of this name in the first folder of installed cores that has one. With `same_as`, it must be that
// very file. NULL if there is none.
static char *find_installed(const char *name, const char *suffix, const char *same_as, Error *error) {
    const char *chosen = getenv("LIBRETRO_DIRECTORY");
    const char *home = getenv("HOME");
    const char *const folders[][2] = {{chosen, ""},
                                      {home, "/.config/retroarch/cores"},
                                      {"/usr/local/lib/libretro", ""},
                                      {"/usr/lib/" LIBRARY_ARCHITECTURE, "/libretro"},
                                      {"/usr/lib64/libretro", ""},
                                      {"/usr/lib/libretro", ""}};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char *path = folders[i][0] && folders[i][0][0]
                         ? memory_format(error, "%s%s/%s%s", folders[i][0], folders[i][1], name, suffix)
                         : NULL;
        if (path && file_exists(path) && (!same_as || disk_same_file(path, same_as))) {
            return path;
        }
        free(path);
    }
    return NULL;
}

static bool find_core(LibretroSetup *setup, const LibretroRequest *request, Error *error) {
    const char *core = request->core;
    if (!strpbrk(core, "./\\")) {
        setup->core_path = find_installed(core, "_libretro" LIBRARY_SUFFIX, NULL, error);
        return setup->core_path ||
               FAIL(error,
                    "no libretro core called \"%s\" is installed; give its file with --core, or set "
                    "LIBRETRO_DIRECTORY to the folder that holds %s_libretro" LIBRARY_SUFFIX,
                    core, core);
    }
    char *path = path_beside(request->profile ? request->profile : "", core, error);
    if (!path || !request->profile) {
        setup->core_path = path;
        return path != NULL;
    }
    setup->core_path = find_installed(path_name(path), "", path, error);
    if (!setup->core_path) {
        error_set(error,
                  "%s: core: %s is not an installed core. A core is a program that runs with your rights; if "
                  "you trust this one, add --core %s",
                  request->profile, core, path);
    }
    free(path);
    return setup->core_path != NULL;
}

static bool take_host_option(LibretroSetup *setup, LibretroOption option, Error *error) {
    if (strcmp(option.name, "host_system") == 0) {
        setup->system = libretro_system_named(option.value, error);
        return setup->system;
    }
    if (strcmp(option.name, "host_firmware") == 0) {
        setup->firmware = memory_format(error, "%s", option.value);
        return setup->firmware;
    }
    if (strcmp(option.name, "host_timeout") == 0) {
        return text_seconds(span_of(option.value), &setup->timeout, error) &&
               (setup->timeout > 0 || FAIL(error, "it must be more than 0"));
    }
    if (strcmp(option.name, "host_state_size") == 0) {
        return text_size(span_of(option.value), &setup->state_size, error);
    }
    if (strcmp(option.name, "host_reload") == 0) {
        setup->always_reload = span_is(span_of(option.value), "always");
        return setup->always_reload || FAIL(error, "its only value is \"always\"");
    }
    return FAIL(
        error,
        "the host's options are host_system, host_firmware, host_timeout, host_state_size and host_reload");
}

// The last option of those whose name comes first after `previous`.
static const LibretroOption *next_option(const LibretroRequest *request, const LibretroOption *previous) {
    const LibretroOption *next = NULL;
    for (size_t i = 0; i < request->option_count; i++) {
        const LibretroOption *option = &request->options[i];
        if ((!previous || strcmp(option->name, previous->name) > 0) &&
            (!next || strcmp(option->name, next->name) <= 0)) {
            next = option;
        }
    }
    return next;
}

// The trial before a search may miss this, when the computer's load happens to be steady.
static bool follows_host_speed(LibretroOption option) {
    return strcmp(option.name, "dosbox_pure_cycles") == 0 &&
           (span_is(span_of(option.value), "auto") || span_is(span_of(option.value), "max"));
}

static bool take_options(LibretroSetup *setup, const LibretroRequest *request, Error *error) {
    Buffer lines = {0};
    for (const LibretroOption *option = NULL; (option = next_option(request, option));) {
        bool taken = true;
        if (strpbrk(option->name, "=\n") || strchr(option->value, '\n')) {
            taken = FAIL(error, "it must be one name and one value, on one line");
        } else if (follows_host_speed(*option)) {
            taken = FAIL(
                error, "\"%s\" follows this computer's speed, so no movie would stay in sync; give a number",
                option->value);
        } else if (strncmp(option->name, "host_", strlen("host_")) == 0) {
            taken = take_host_option(setup, *option, error);
        } else {
            buffer_format(&lines, "%s=%s\n", option->name, option->value);
        }
        if (!taken) {
            buffer_free(&lines);
            return FAIL_IN(error, "core option %s", option->name);
        }
    }
    setup->core_options = buffer_ok(&lines, error) ? memory_format(error, "%s", buffer_text(&lines)) : NULL;
    buffer_free(&lines);
    return setup->core_options;
}

static bool name_buttons(LibretroSetup *setup, const LibretroRequest *request, Error *error) {
    for (uint32_t bit = 0; bit < setup->system->pads * INPUT_PAD_BITS; bit++) {
        if (setup->system->buttons >> bit % INPUT_PAD_BITS & 1) {
            setup->button_names[bit] = libretro_button_name(bit);
        }
    }
    if (request->key_count > LIBRETRO_KEY_LIMIT) {
        return FAIL(error, "%zu keys are named; the limit is %d", request->key_count, LIBRETRO_KEY_LIMIT);
    }
    const bool usual = request->key_count == 0 && setup->system->keyboard;
    for (size_t i = 0; i < (usual ? LIBRETRO_USUAL_KEYS : request->key_count); i++) {
        const LibretroKey *key = usual ? &libretro_keys[i] : libretro_key_named(request->keys[i], error);
        if (!key) {
            return false;
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (setup->key_codes[earlier] == key->code) {
                return FAIL(error, "%s is named twice", key->name);
            }
        }
        setup->button_names[INPUT_FIRST_KEY + i] = key->name;
        setup->key_codes[i] = key->code;
    }
    return true;
}

static void hash_text(uint64_t *hash, const char *text) {
    *hash = XXH3_64bits_withSeed(text, strlen(text), *hash);
}

static bool hash_firmware(void *hash, const char *path, Error *error) {
    hash_text(hash, path_name(path));
    return file_hash(path, hash, error);
}

static bool find_identity(LibretroSetup *setup, Error *error) {
    uint64_t *hash = &setup->identity;
    *hash = XXH3_64bits_withSeed(setup->key_codes, sizeof setup->key_codes, setup->state_size);
    hash_text(hash, setup->system->name);
    hash_text(hash, setup->core_options);
    hash_text(hash, setup->always_reload ? "reload" : "");
    return file_hash(setup->core_path, hash, error) && file_hash(setup->rom_path, hash, error) &&
           (!setup->firmware || file_tree_visit(setup->firmware, hash_firmware, hash, error));
}

static bool is_cartridge_name(const char *name) {
    return !libretro_system_of_rom(name)->keyboard;
}

// A zipped cartridge is unpacked, since a core may want a real file. Any other zip is the core's own
// business.
static bool find_rom(LibretroSetup *setup, const char *path, Error *error) {
    static const FileKind kind = {.noun = "game", .has_name = is_cartridge_name, .limit = ZIPPED_ROM_LIMIT};
    const bool names_member = !file_exists(path) && strchr(path, '#');
    Buffer rom = {0};
    char *name =
        names_member || path_has_extension(path, ".zip") ? archive_load(path, &kind, &rom, error) : NULL;
    if (name && !path_has_extension(name, ".zip")) {
        setup->unpacked = scratch_folder_new(error);
        if (setup->unpacked && scratch_folder_write(setup->unpacked, name, rom.data, rom.size, error)) {
            setup->rom_path = memory_format(error, "%s/%s", setup->unpacked, name);
        }
    } else if (name || !names_member) {
        setup->rom_path = memory_format(error, "%s", path);
    }
    free(name);
    buffer_free(&rom);
    setup->system = libretro_system_of_rom(setup->rom_path ? setup->rom_path : path);
    return setup->rom_path;
}

LibretroSetup *libretro_setup_new(const LibretroRequest *request, Error *error) {
    LibretroSetup *setup = memory_new(1, sizeof *setup, error);
    if (!setup) {
        return NULL;
    }
    setup->timeout = USUAL_TIMEOUT;
    if (!find_rom(setup, request->rom, error) || !find_core(setup, request, error) ||
        !take_options(setup, request, error) || !name_buttons(setup, request, error) ||
        !find_identity(setup, error)) {
        libretro_setup_free(setup);
        return NULL;
    }
    return setup;
}

void libretro_setup_free(LibretroSetup *setup) {
    if (setup) {
        free(setup->core_path);
        free(setup->rom_path);
        scratch_folder_remove(setup->unpacked);
        free(setup->core_options);
        free(setup->firmware);
        free(setup);
    }
}
