#pragma once

#include "base/error.h"

// Makes a folder and any missing parents. One that is already there is fine.
bool folder_create(const char *path, Error *error);
