// A native program, ready for machines to be opened on it.
#pragma once

#include "machine/native/protocol.h"

typedef struct NativeSetup {
    NativeOrder order;
    NativeLayout layout;
    const char *button_names[INPUT_BUTTON_BITS];
    uint64_t identity; // a hash of the program, its arguments and its starting values
} NativeSetup;

// Whether the file begins as a Linux program does.
bool native_is_program(const char *path);

// Runs nothing. Release it with free().
NativeSetup *native_setup_new(const NativeOrder *order, Error *error);
