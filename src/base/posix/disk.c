#include "base/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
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

FILE *disk_create(const char *path) {
    return fopen(path, "wb");
}

// nftw() and readdir() allocate, which a signal handler may not.
static void remove_in(int parent, const char *name) {
    const int folder = openat(parent, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) {
        unlinkat(parent, name, 0);
        return;
    }
    _Alignas(struct dirent64) char entries[2048];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
                remove_in(folder, entry->d_name);
            }
            at += entry->d_reclen;
        }
    }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void disk_remove_folder(const void *path) {
    remove_in(AT_FDCWD, path);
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
