#include "base/disk.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char disk_separators[] = "/";
const char disk_nowhere[] = "/dev/null";

bool disk_is_absolute(const char *path) {
    return path[0] == '/';
}

DiskKind disk_kind(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return DISK_NOTHING;
    }
    return S_ISREG(status.st_mode) ? DISK_FILE : S_ISDIR(status.st_mode) ? DISK_FOLDER : DISK_DEVICE;
}

bool disk_same_file(const char *one, const char *other) {
    struct stat a;
    struct stat b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

char *disk_real_path(const char *path) {
    return realpath(path, NULL);
}

bool disk_make_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool disk_sync(FILE *stream) {
    return fsync(fileno(stream)) == 0;
}

bool disk_replace(const char *from, const char *to) {
    return rename(from, to) == 0;
}
