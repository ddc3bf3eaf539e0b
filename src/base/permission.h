#pragma once

// Makes `copy` a program that may be run, if `original` is one. It is a courtesy, so it cannot fail.
void permission_copy_run(const char *original, const char *copy);
