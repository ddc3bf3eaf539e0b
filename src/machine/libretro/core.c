#include "machine/libretro/core.h"

#include <string.h>

#include "base/file.h"
#include "machine/libretro/callbacks.h"

enum { ROM_LIMIT = 1 << 30, IDLE_LIMIT = 1000 };

static const CoreHabits known_habits[] = {
    // It saves a whole state to learn its size, takes any buffer that is large enough, and refuses any other.
    {"mGBA", .slow_to_size = true, .needs_no_zeros = true},
    // To save, it runs each chip on to a point where its thread can stop.
    {"bsnes", .disturbed_by_states = true},
    // A load moves the end of a frame in which the LCD is off. After a long frame it spends calls doing
    // nothing, by a count that is in no state.
    {"Gambatte", .disturbed_by_states = true, .idles = true},
    // A load empties the keyboard's buffer. The clock is the BIOS's count of ticks.
    {"DOSBox-pure", .disturbed_by_states = true, .runs_ahead = true, .queues_keys = true, .growth = 4 << 20,
     .clock_address = 0x10046C},
};

static CoreHabits habits_of(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(known_habits); i++) {
        if (strncmp(name, known_habits[i].name, strlen(known_habits[i].name)) == 0) {
            return known_habits[i];
        }
    }
    return (CoreHabits){0};
}

static bool link_core(Core *core, Error *error) {
    void *library = library_load(core->mailbox->order.core, error);
    if (!library) {
        return FAIL_IN(error, "it is not a libretro core for this computer");
    }
#define SYMBOL(name) {"retro_" #name, (void **)&core->name},
    const struct {
        const char *name;
        void **field;
    } symbols[] = {CORE_FUNCTIONS(SYMBOL)};
#undef SYMBOL
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        *symbols[i].field = library_symbol(library, symbols[i].name);
        if (!*symbols[i].field) {
            return FAIL(error, "it is not a libretro core: it has no %s", symbols[i].name);
        }
    }
    return core->api_version() == RETRO_API_VERSION ||
           FAIL(error, "it is made for version %u of the libretro API, not %d", core->api_version(),
                RETRO_API_VERSION);
}

static bool load_game(Core *core, Error *error) {
    const char *path = core->mailbox->order.rom;
    const char *extensions = core->info.valid_extensions;
    if (extensions && extensions[0] && !libretro_extension_listed(path, extensions)) {
        return FAIL(error, "it plays %s files, not %s%s", extensions, path,
                    path_has_extension(path, ".zip") ? "; unpack that first" : "");
    }
    // The core may keep pointing into this buffer.
    if (!core->info.need_fullpath && !file_read(path, ROM_LIMIT, &core->rom, error)) {
        return false;
    }
    core->starting = true;
    const bool loaded =
        core->load_game(&(struct retro_game_info){path, core->rom.data, core->rom.size, NULL});
    core->starting = false;
    if (!loaded) {
        return FAIL(error, "it cannot load %s%s%s", path, core->complaint.text[0] ? ": " : "",
                    core->complaint.text);
    }
    // Every process must ask: bsnes chooses its pixel format here.
    core->get_system_av_info(&core->av);
    for (uint32_t port = 0; port < core->system->pads; port++) {
        core->set_controller_port_device(port, RETRO_DEVICE_JOYPAD);
    }
    return true;
}

bool core_load(Core *core, Error *error) {
    const CoreOrder *order = &core->mailbox->order;
    core->options = (CoreOptions){.given = order->options, .seen = order->seen};
    core->system = libretro_system_named(order->system, error);
    if (!core->system || !link_core(core, error)) {
        return false;
    }
    callbacks_install_environment(core);
    core->init();
    callbacks_install_devices(core);
    core->get_system_info(&core->info);
    core->habits = habits_of(core->info.library_name);
    core->habits.disturbed_by_states |= order->always_reload;
    return load_game(core, error) && core_options_check(&core->options, error);
}

bool core_hold_keys(Core *core, Input input) {
    const uint32_t keys = (uint32_t)(input >> INPUT_FIRST_KEY) & ((1U << LIBRETRO_KEY_LIMIT) - 1);
    const uint32_t changed = core->keyboard ? keys ^ core->keys : 0;
    core->keys = keys;
    FOR_EACH_LANE(key, changed) {
        core->keyboard(keys >> key & 1, core->mailbox->order.key_codes[key], 0, 0);
    }
    return changed != 0;
}

// The API has no call for this, but a core must finish its frame to say how large the picture is.
static void await_frame(Core *core) {
    if (core->habits.runs_ahead) {
        core->get_system_av_info(&core->av);
    }
}

void core_run(Core *core, Input input) {
    if (input & INPUT_RESET) {
        core->starting = true;
        core->reset();
        core->starting = false;
        await_frame(core);
    }
    for (uint32_t pad = 0; pad < core->system->pads; pad++) {
        core->pads[pad] =
            libretro_retropad((uint16_t)(input >> pad * INPUT_PAD_BITS) & core->system->buttons);
    }
    core_hold_keys(core, input);
    core->run();
    for (int i = 0; core->habits.idles && core->repeated && i < IDLE_LIMIT; i++) {
        core->run();
    }
    await_frame(core);
    core->frames++;
}
