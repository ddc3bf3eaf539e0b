// Files built into the program, by names such as "metroid/password.lua" (see cmake/shipped.cmake).
#pragma once

#include <stdint.h>

typedef struct {
    const char *name;
    const uint8_t *start;
    const uint8_t *end; // a NUL is stored here
} ShippedFile;

// Ends with a row whose name is NULL.
extern const ShippedFile shipped_files[];

const ShippedFile *shipped_find(const char *name);
