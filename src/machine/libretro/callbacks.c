#include "machine/libretro/callbacks.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/disk.h"
#include "base/memory.h"

// No callback takes a context, so this is the one global, and the reason for a process to each core.
static Core *current;

// The number that SET_SERIALIZATION_QUIRKS has in newer headers.
enum { SET_SERIALIZATION_QUIRKS_RENUMBERED = 87 };
enum { ENABLE_VIDEO = 1, ENABLE_AUDIO = 2 };

// Nothing can be read or written below it, so no saved game on disk can change a run, and no run can change
// a saved game.
static const char *const no_folder = disk_nowhere;

static PRINTF_LIKE(2, 3) void on_log(enum retro_log_level level, const char *format, ...) {
    if (level < RETRO_LOG_INFO) {
        return;
    }
    Error line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    line.text[strcspn(line.text, "\r\n")] = '\0';
    fprintf(stderr, "%s\n", line.text);
    if (level == RETRO_LOG_ERROR) {
        current->complaint = line;
    }
}

static bool take_quirks(uint64_t *quirks) {
    *quirks |= RETRO_SERIALIZATION_QUIRK_FRONT_VARIABLE_SIZE;
    current->quirks = *quirks;
    return true;
}

static bool take_pixel_format(enum retro_pixel_format format) {
    if (format > RETRO_PIXEL_FORMAT_RGB565) {
        return false;
    }
    current->pixel_format = format;
    return true;
}

// This is the one moment at which the core has set its clock and the game has not yet read it.
static bool take_memory_map(const struct retro_memory_map *given) {
    if (!memory_map_set(&current->map, given)) {
        return false;
    }
    for (uint32_t i = 0; current->starting && current->habits.clock_address && i < sizeof(uint32_t); i++) {
        bool constant = true;
        uint8_t *byte = memory_map_find(&current->map, current->habits.clock_address + i, &constant);
        if (!constant) {
            *byte = 0;
        }
    }
    return true;
}

static bool give_variable(struct retro_variable *variable) {
    variable->value = core_options_value(&current->options, variable->key);
    return variable->value;
}

#define ANSWER(type, value) (*(type *)data = (value), true)

// The experimental bit is part of a command's number: 44 with it is another call than 44 without.
static bool on_environment(unsigned command, void *data) {
    const CoreOrder *order = &current->mailbox->order;
    if (!data) {
        return command == RETRO_ENVIRONMENT_GET_INPUT_BITMASKS;
    }
    switch (command) {
    case RETRO_ENVIRONMENT_GET_CAN_DUPE:
    case RETRO_ENVIRONMENT_GET_INPUT_BITMASKS:
        return ANSWER(bool, true);
    case RETRO_ENVIRONMENT_GET_VARIABLE_UPDATE:
        return ANSWER(bool, false);
    case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
        return ANSWER(const char *, order->firmware[0] ? order->firmware : no_folder);
    case RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY:
        return ANSWER(const char *, no_folder);
    case RETRO_ENVIRONMENT_GET_LOG_INTERFACE:
        return ANSWER(struct retro_log_callback, (struct retro_log_callback){on_log});
    // Any state may go to another process or into a checkpoint, so there are no fast states.
    case RETRO_ENVIRONMENT_GET_AUDIO_VIDEO_ENABLE:
        return ANSWER(int, order->seen ? ENABLE_VIDEO | ENABLE_AUDIO : 0);
    case RETRO_ENVIRONMENT_GET_SAVESTATE_CONTEXT:
        return ANSWER(int, RETRO_SAVESTATE_CONTEXT_NORMAL);
    case RETRO_ENVIRONMENT_GET_VARIABLE:
        return give_variable(data);
    case RETRO_ENVIRONMENT_SET_VARIABLES:
        return core_options_declare(&current->options, data);
    case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT:
        return take_pixel_format(*(const enum retro_pixel_format *)data);
    case RETRO_ENVIRONMENT_SET_MEMORY_MAPS:
        return take_memory_map(data);
    case RETRO_ENVIRONMENT_SET_SERIALIZATION_QUIRKS:
    case SET_SERIALIZATION_QUIRKS_RENUMBERED:
        return take_quirks(data);
    case RETRO_ENVIRONMENT_SET_KEYBOARD_CALLBACK:
        current->keyboard = ((const struct retro_keyboard_callback *)data)->callback;
        return true;
    default:
        return false;
    }
}

// Scales a field of 5 or 6 bits to 8.
static uint32_t widen(uint32_t pixel, uint32_t shift, uint32_t bits) {
    const uint32_t field = pixel >> shift & ((1U << bits) - 1);
    return field << (8 - bits) | field >> (2 * bits - 8);
}

static void convert_line(uint32_t *pixels, const void *line, uint32_t width) {
    if (current->pixel_format == RETRO_PIXEL_FORMAT_XRGB8888) {
        for (uint32_t x = 0; x < width; x++) {
            pixels[x] = ((const uint32_t *)line)[x] & 0xFFFFFF;
        }
        return;
    }
    const uint32_t green = current->pixel_format == RETRO_PIXEL_FORMAT_RGB565 ? 6 : 5;
    for (uint32_t x = 0; x < width; x++) {
        const uint32_t pixel = ((const uint16_t *)line)[x];
        pixels[x] = widen(pixel, 5 + green, 5) << 16 | widen(pixel, 5, green) << 8 | widen(pixel, 0, 5);
    }
}

// No data means the same picture again.
static void on_video(const void *data, unsigned width, unsigned height, size_t pitch) {
    Mailbox *mailbox = current->mailbox;
    current->repeated = !data;
    if (!data || !mailbox->drawing || width == 0 || height == 0) {
        return;
    }
    mailbox->width = MIN(width, CORE_PICTURE_SIDE);
    mailbox->height = MIN(height, CORE_PICTURE_SIDE);
    for (size_t y = 0; y < mailbox->height; y++) {
        convert_line(current->pixels + y * mailbox->width, (const uint8_t *)data + y * pitch, mailbox->width);
    }
}

static void on_sample(int16_t left, int16_t right) {
    (void)left, (void)right;
}

static size_t on_samples(const int16_t *samples, size_t count) {
    (void)samples;
    return count;
}

static void on_poll(void) {
}

static bool key_is_down(unsigned code) {
    for (uint32_t keys = current->keys; keys != 0; keys &= keys - 1) {
        if (current->mailbox->order.key_codes[__builtin_ctz(keys)] == code) {
            return true;
        }
    }
    return false;
}

static int16_t on_input(unsigned port, unsigned device, unsigned index, unsigned id) {
    (void)index;
    if ((device & RETRO_DEVICE_MASK) == RETRO_DEVICE_KEYBOARD) {
        return key_is_down(id);
    }
    if ((device & RETRO_DEVICE_MASK) != RETRO_DEVICE_JOYPAD || port >= COUNT_OF(current->pads)) {
        return 0;
    }
    const uint16_t pad = current->pads[port];
    return (int16_t)(id == RETRO_DEVICE_ID_JOYPAD_MASK ? pad : id < INPUT_PAD_BITS && pad >> id & 1);
}

void callbacks_install_environment(Core *core) {
    current = core;
    core->set_environment(on_environment);
}

void callbacks_install_devices(const Core *core) {
    core->set_video_refresh(on_video);
    core->set_audio_sample(on_sample);
    core->set_audio_sample_batch(on_samples);
    core->set_input_poll(on_poll);
    core->set_input_state(on_input);
}
