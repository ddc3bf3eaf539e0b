#include "search/region.h"

#include <string.h>

#include "base/memory.h"
#include "base/system.h"

enum { SMALLEST_MAPPING = 16 << 20 };

bool region_fit(Region *region, size_t size, size_t slack, Error *error) {
    if (size > region->capacity || region->resident > size + slack) {
        region_free(region);
    }
    return region_grow(region, size, error);
}

bool region_grow(Region *region, size_t size, Error *error) {
    if (!region->bytes || size > region->capacity) {
        const size_t capacity = MAX(size + size / 2, SMALLEST_MAPPING);
        void *bytes = pages_new(capacity, error);
        if (!bytes) {
            return false;
        }
        if (region->bytes) {
            memcpy(bytes, region->bytes, region->resident);
        }
        pages_free(region->bytes, region->capacity);
        region->bytes = bytes;
        region->capacity = capacity;
    }
    region->resident = MAX(region->resident, size);
    return true;
}

void region_free(Region *region) {
    pages_free(region->bytes, region->capacity);
    *region = (Region){0};
}
