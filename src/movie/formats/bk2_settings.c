// The sync settings of BizHawk's NES cores: ports, region and power-on RAM (NES.ISettable.cs and
// QuickNES.ISettable.cs in BizHawk).
#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/warnings.h"
#include "movie/formats/bk2.h"

// QuickNES's number for a Four Score on its second port.
enum { QUICKNES_FOUR_SCORE_RIGHT = 3 };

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

// These send nothing on the pad's wire, so to most games their port is empty.
static const char *const side_devices[] = {"Zapper", "ArkanoidNES", "PowerPad"};

static Bk2Device neshawk_device(Movie *movie, const char *name, size_t port) {
    for (size_t device = 0; device < COUNT_OF(neshawk_devices); device++) {
        if (strcmp(name, neshawk_devices[device]) == 0) {
            return (Bk2Device)device;
        }
    }
    const bool zapper = strcmp(name, "Zapper") == 0;
    const char *what = zapper ? "the Zapper" : "a controller other than the pad";
    // The log tells whether the Zapper's trigger is ever pulled.
    const uint8_t bits = zapper ? ZAPPER_LIGHT_BIT : PORT_DEVICE_BITS;
    if (span_is_any(span_of(name), side_devices, COUNT_OF(side_devices))) {
        movie_add_device(movie, what, port == 0 ? bits : 0, port == 1 ? bits : 0);
    } else {
        movie_obstruct(movie, what);
    }
    return BK2_OTHER;
}

static Bk2Device quicknes_device(Movie *movie, json_int_t number) {
    if (number < 0 || number > QUICKNES_FOUR_SCORE_RIGHT) {
        movie_obstruct(movie, "a controller other than the pad");
        return BK2_OTHER;
    }
    return number == QUICKNES_FOUR_SCORE_RIGHT ? BK2_FOUR_SCORE : (Bk2Device)number;
}

static Bk2Ports read_ports(Movie *movie, const json_t *settings) {
    const json_t *controls = json_object_get(settings, "Controls");
    Bk2Ports ports = {.stated = true, .famicom = json_is_true(json_object_get(controls, "Famicom"))};
    const char *accessory = json_string_value(json_object_get(controls, "FamicomExpPort"));
    ports.expansion = ports.famicom && accessory && strcmp(accessory, "UnpluggedFam") != 0;
    if (ports.expansion) {
        movie_add_device(movie, "a Famicom accessory", 0, 0);
    }
    for (size_t port = 0; port < 2; port++) {
        const char *name = json_string_value(json_object_get(controls, neshawk_ports[port]));
        const json_t *number = json_object_get(settings, quicknes_ports[port]);
        const json_t *connected = json_object_get(settings, old_quicknes_ports[port]);
        ports.stated &= ports.famicom || name || number || connected;
        ports.devices[port] = ports.famicom              ? BK2_PAD
                              : name                     ? neshawk_device(movie, name, port)
                              : number                   ? quicknes_device(movie, json_integer_value(number))
                              : json_is_false(connected) ? BK2_EMPTY
                                                         : BK2_PAD;
    }
    MovieSetup *setup = &movie->setup;
    setup->four_score =
        ports.stated && (ports.devices[0] == BK2_FOUR_SCORE || ports.devices[1] == BK2_FOUR_SCORE);
    for (size_t port = 0; port < 2; port++) {
        setup->unplugged[port] = ports.devices[port] == BK2_EMPTY || ports.devices[port] == BK2_OTHER;
        setup->plain_port[port] = setup->four_score && ports.devices[port] != BK2_FOUR_SCORE;
    }
    return ports;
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

bool bk2_settings_read(Movie *movie, Bk2Ports *ports, Error *error) {
    json_error_t cause;
    json_t *root = parse_with_hex(buffer_text(&movie->notes.sync_settings), &cause);
    if (!root) {
        return FAIL(error, "BizHawk reads only its last line, and that is not JSON: %s", cause.text);
    }
    const json_t *settings = json_object_get(root, "o");
    *ports = read_ports(movie, settings);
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

Bk2Ports bk2_ports_of(const MovieSetup *setup) {
    Bk2Ports ports = {.stated = true};
    for (size_t port = 0; port < 2; port++) {
        ports.devices[port] = setup->four_score && !setup->plain_port[port] ? BK2_FOUR_SCORE
                              : setup->unplugged[port]                      ? BK2_EMPTY
                                                                            : BK2_PAD;
    }
    return ports;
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
    const Bk2Ports ports = bk2_ports_of(setup);
    return json_pack("{ss s{} si s{sb ss ss ss} so}", "$type",
                     "BizHawk.Emulation.Cores.Nintendo.NES.NES+NESSyncSettings, BizHawk.Emulation.Cores",
                     "BoardProperties", "RegionOverride", setup->has_region ? (int)setup->region + 1 : 0,
                     "Controls", "Famicom", false, neshawk_ports[0], neshawk_devices[ports.devices[0]],
                     neshawk_ports[1], neshawk_devices[ports.devices[1]], "FamicomExpPort", "UnpluggedFam",
                     "InitialWRamStatePattern", ram_pattern(setup));
}

// The keys changed in BizHawk 2.10. Each release skips the ones that it does not know.
static json_t *quicknes_settings(const MovieSetup *setup) {
    const Bk2Ports ports = bk2_ports_of(setup);
    const int left = (int)ports.devices[0];
    const int right = ports.devices[1] == BK2_FOUR_SCORE ? QUICKNES_FOUR_SCORE_RIGHT : (int)ports.devices[1];
    return json_pack("{ss sb sb si si}", "$type",
                     "BizHawk.Emulation.Cores.Consoles.Nintendo.QuickNES.QuickNES+QuickNESSyncSettings, "
                     "BizHawk.Emulation.Cores",
                     old_quicknes_ports[0], left != BK2_EMPTY, old_quicknes_ports[1], right != BK2_EMPTY,
                     quicknes_ports[0], left, quicknes_ports[1], right);
}

static bool has_foreign_settings(const MovieSetup *setup) {
    return setup->foreign_core && strcmp(setup->core, "libretro") != 0;
}

void bk2_settings_write(const Movie *movie, bool own_ports, Buffer *text) {
    const MovieSetup *setup = &movie->setup;
    json_t *kept = parse_with_hex(buffer_text(&movie->notes.sync_settings), NULL);
    json_t *old = json_object_get(kept, "o");
    json_t *fresh = setup->emulator == EMULATOR_QUICKNES ? quicknes_settings(setup) : neshawk_settings(setup);
    // The movie's own settings stand, but for those that frameshave can change.
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(fresh, key, value) {
        const bool is_port = strcmp(key, "Controls") == 0 || strstr(key, "Port");
        const bool stands = (is_port && own_ports) || key[0] == '$' || strcmp(key, "BoardProperties") == 0;
        if (json_is_object(old) && !stands && !has_foreign_settings(setup)) {
            json_object_set(old, key, value);
        }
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
