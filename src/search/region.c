#include "search/region.h"

#include <string.h>

#include "base/memory.h"
#include "base/system.h"

enum { SMALLEST_MAPPING = 16 << 20 };

static bool widen(Region *region, size_t size, Error *error) {
    if (region->bytes && size <= region->capacity) {
        return true;
    }
    const size_t capacity = MAX(size + size / 2, SMALLEST_MAPPING);
    void *bytes = pages_new(capacity, error);
    if (!bytes) {
        return false;
    }
    if (region->bytes) {
        memcpy(bytes, region->bytes, region->resident);
    }
    pages_free(region->bytes, region->capacity);
    *region = (Region){bytes, capacity, region->resident};
    return true;
}

bool region_reserve(Region *region, size_t most, size_t slack, Error *error) {
    if (most > region->capacity || region->resident > most + slack) {
        region_free(region);
    }
    return widen(region, most, error);
}

void region_touch(Region *region, size_t size) {
    region->resident = MAX(region->resident, size);
}

bool region_fit(Region *region, size_t size, size_t slack, Error *error) {
    return region_reserve(region, size, slack, error) && region_grow(region, size, error);
}

bool region_grow(Region *region, size_t size, Error *error) {
    if (!widen(region, size, error)) {
        return false;
    }
    region_touch(region, size);
    return true;
}

void region_trim(Region *region, size_t most) {
    if (region->resident > most) {
        region_free(region);
    }
}

void region_free(Region *region) {
    pages_free(region->bytes, region->capacity);
    *region = (Region){0};
}
