#include "base/permission.h"

#include <sys/stat.h>

void permission_copy_run(const char *original, const char *copy) {
    struct stat from;
    struct stat to;
    if (stat(original, &from) == 0 && stat(copy, &to) == 0 && S_ISREG(to.st_mode)) {
        // Only for those who may read the copy.
        chmod(copy, to.st_mode | (from.st_mode & 0111U & to.st_mode >> 2));
    }
}
