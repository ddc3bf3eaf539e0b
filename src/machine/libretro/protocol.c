#include "machine/libretro/protocol.h"

#include <string.h>

static bool copy_text(char *field, size_t size, const char *text, Error *error) {
    if (strlen(text) >= size) {
        return FAIL(error, "\"%.40s...\" is longer than the limit of %zu bytes", text, size - 1);
    }
    memcpy(field, text, strlen(text) + 1);
    return true;
}

bool core_order_fill(CoreOrder *order, const LibretroSetup *setup, Error *error) {
    memcpy(order->key_codes, setup->key_codes, sizeof order->key_codes);
    order->always_reload = setup->always_reload;
    order->state_size = setup->state_size;
    order->timeout = setup->timeout;
    return copy_text(order->core, sizeof order->core, setup->core_path, error) &&
           copy_text(order->rom, sizeof order->rom, setup->rom_path, error) &&
           copy_text(order->firmware, sizeof order->firmware, setup->firmware ? setup->firmware : "",
                     error) &&
           copy_text(order->system, sizeof order->system, setup->system->name, error) &&
           copy_text(order->options, sizeof order->options, setup->core_options, error);
}
