// The sync settings of BizHawk's NES cores: ports, region and power-on RAM (NES.ISettable.cs and
// QuickNES.ISettable.cs in BizHawk).
#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/warnings.h"
#include "movie/formats/bk2.h"

// QuickNES's numbers. Its second port has FOUR_SCORE_RIGHT where the first has FOUR_SCORE.
enum { PORT_EMPTY, PORT_PAD, PORT_FOUR_SCORE, PORT_FOUR_SCORE_RIGHT, PORT_OTHER };

static const char *const neshawk_devices[] = {"UnpluggedNES", "ControllerNES", "FourScore"};
static const char *const neshawk_ports[] = {"NesLeftPort", "NesRightPort"};
static const char *const quicknes_ports[] = {"Port1", "Port2"};
static const char *const old_quicknes_ports[] = {"LeftPortConnected", "RightPortConnected"};

// BizHawk writes byte arrays as [0xFF,0x00], which is not JSON.
static json_t *parse_with_hex(const char *text, json_error_t *cause) {
    Buffer plain = {0};
    for (bool quoted = false; *text;) {
        if (!quoted && text[0] == '0' && text[1] == 'x' && isxdigit((unsigned char)text[2])) {
            char *end = NULL;
            buffer_format(&plain, "%lu", strtoul(text, &end, 16));
            text = end;
            continue;
        }
        const size_t length = text[0] == '\\' && text[1] ? 2 : 1;
        quoted ^= text[0] == '"';
        buffer_append(&plain, text, length);
        text += length;
    }
    json_t *root = json_loads(buffer_text(&plain), 0, cause);
    buffer_free(&plain);
    return root;
}

// Negative if the settings do not say.
static int device_in(const json_t *settings, size_t port) {
    const json_t *controls = json_object_get(settings, "Controls");
    const char *name = json_string_value(json_object_get(controls, neshawk_ports[port]));
    if (json_is_true(json_object_get(controls, "Famicom"))) {
        name = json_string_value(json_object_get(controls, "FamicomExpPort"));
        return !name || strcmp(name, "UnpluggedFam") == 0 ? PORT_PAD : PORT_OTHER;
    }
    for (int device = 0; name && device < (int)COUNT_OF(neshawk_devices); device++) {
        if (strcmp(name, neshawk_devices[device]) == 0) {
            return device;
        }
    }
    const json_t *number = json_object_get(settings, quicknes_ports[port]);
    const json_t *connected = json_object_get(settings, old_quicknes_ports[port]);
    return name        ? PORT_OTHER
           : number    ? (uint8_t)json_integer_value(number)
           : connected ? json_is_true(connected)
                       : -1;
}

static bool read_ports(Movie *movie, const json_t *settings) {
    const int devices[] = {device_in(settings, 0), device_in(settings, 1)};
    for (size_t port = 0; port < 2; port++) {
        movie->setup.unplugged[port] = devices[port] == PORT_EMPTY;
        movie->setup.four_score |= devices[port] == PORT_FOUR_SCORE || devices[port] == PORT_FOUR_SCORE_RIGHT;
        if (devices[port] >= PORT_OTHER) {
            movie_obstruct(movie, "a controller other than the standard pad");
        }
    }
    return devices[0] >= 0 && devices[1] >= 0;
}

static void read_ram_pattern(MovieSetup *setup, const json_t *value) {
    Buffer *pattern = &setup->ram_pattern;
    if (json_is_string(value) && !base64_decode(span_of(json_string_value(value)), pattern)) {
        buffer_truncate(pattern, 0);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        buffer_append_byte(pattern, (uint8_t)json_integer_value(json_array_get(value, i)));
    }
    if (pattern->size > 0) {
        const bool uniform = memcmp(pattern->data, pattern->data + 1, pattern->size - 1) == 0;
        setup->ram_fill = uniform && pattern->data[0] == 0xFF ? RAM_FILL_ONES
                          : uniform && pattern->data[0] == 0  ? RAM_FILL_ZEROS
                                                              : RAM_FILL_PATTERN;
    }
}

bool bk2_settings_read(Movie *movie, bool *has_ports, Error *error) {
    json_error_t cause;
    json_t *root = parse_with_hex(buffer_text(&movie->notes.sync_settings), &cause);
    if (!root) {
        return FAIL(error, "BizHawk reads only its last line, and that is not JSON: %s", cause.text);
    }
    const json_t *settings = json_object_get(root, "o");
    *has_ports = read_ports(movie, settings);
    read_ram_pattern(&movie->setup, json_object_get(settings, "InitialWRamStatePattern"));
    const json_int_t region = json_integer_value(json_object_get(settings, "RegionOverride"));
    if (region >= 1 && region <= REGION_DENDY + 1) {
        movie->setup.has_region = true;
        movie->setup.region = (Region)(region - 1);
    }
    if (json_object_size(json_object_get(settings, "BoardProperties")) > 0) {
        warnings_add(&movie->warnings, movie->path, "its BoardProperties are not followed");
    }
    json_decref(root);
    return true;
}

static int device_of(const MovieSetup *setup, size_t port) {
    return setup->four_score ? PORT_FOUR_SCORE : setup->unplugged[port] ? PORT_EMPTY : PORT_PAD;
}

static json_t *ram_pattern(const MovieSetup *setup) {
    if (setup->ram_fill != RAM_FILL_PATTERN) {
        return setup->ram_fill == RAM_FILL_USUAL
                   ? json_null()
                   : json_pack("[i]", setup->ram_fill == RAM_FILL_ONES ? 0xFF : 0);
    }
    json_t *pattern = json_array();
    for (size_t i = 0; i < setup->ram_pattern.size; i++) {
        json_array_append_new(pattern, json_integer(setup->ram_pattern.data[i]));
    }
    return pattern;
}

static json_t *neshawk_settings(const MovieSetup *setup) {
    return json_pack("{ss s{} si s{sb ss ss ss} so}", "$type",
                     "BizHawk.Emulation.Cores.Nintendo.NES.NES+NESSyncSettings, BizHawk.Emulation.Cores",
                     "BoardProperties", "RegionOverride", setup->has_region ? (int)setup->region + 1 : 0,
                     "Controls", "Famicom", false, neshawk_ports[0], neshawk_devices[device_of(setup, 0)],
                     neshawk_ports[1], neshawk_devices[device_of(setup, 1)], "FamicomExpPort", "UnpluggedFam",
                     "InitialWRamStatePattern", ram_pattern(setup));
}

// The keys changed in BizHawk 2.10. Each release skips the ones that it does not know.
static json_t *quicknes_settings(const MovieSetup *setup) {
    const int left = device_of(setup, 0);
    const int right = setup->four_score ? PORT_FOUR_SCORE_RIGHT : device_of(setup, 1);
    return json_pack("{ss sb sb si si}", "$type",
                     "BizHawk.Emulation.Cores.Consoles.Nintendo.QuickNES.QuickNES+QuickNESSyncSettings, "
                     "BizHawk.Emulation.Cores",
                     old_quicknes_ports[0], left != PORT_EMPTY, old_quicknes_ports[1], right != PORT_EMPTY,
                     quicknes_ports[0], left, quicknes_ports[1], right);
}

void bk2_settings_write(const Movie *movie, Buffer *text) {
    const MovieSetup *setup = &movie->setup;
    json_t *kept = parse_with_hex(buffer_text(&movie->notes.sync_settings), NULL);
    json_t *old = json_object_get(kept, "o");
    json_t *fresh = setup->emulator == EMULATOR_QUICKNES ? quicknes_settings(setup) : neshawk_settings(setup);
    // The movie's own settings stand, but for the two that frameshave can change.
    if (json_is_object(old) && !setup->foreign_core) {
        json_object_set(old, "RegionOverride", json_object_get(fresh, "RegionOverride"));
        json_object_set(old, "InitialWRamStatePattern", json_object_get(fresh, "InitialWRamStatePattern"));
    }
    json_t *root = json_pack("{sO}", "o", json_is_object(old) ? old : fresh);
    char *line = json_dumps(root, JSON_COMPACT);
    text->failed |= !line;
    buffer_append_text(text, line ? line : "");
    free(line);
    json_decref(root);
    json_decref(fresh);
    json_decref(kept);
}
