#include "base/disk.h"

#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

#include "base/windows/win32.h"

// A virus scanner or a search index holds a new file open for a moment.
enum { REPLACE_TRIES = 10, REPLACE_PAUSE_MILLISECONDS = 50 };

const char disk_separators[] = "/\\";
const char disk_nowhere[] = "NUL";

bool disk_is_absolute(const char *path) {
    return path[0] == '/' || path[0] == '\\' || (path[0] != '\0' && path[1] == ':');
}

// A handle for questions only. It may be of a folder.
static HANDLE look_at(const char *path) {
    return CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

static DiskKind examine(const char *path, BY_HANDLE_FILE_INFORMATION *facts) {
    HANDLE file = look_at(path);
    if (file == INVALID_HANDLE_VALUE) {
        return DISK_NOTHING;
    }
    const bool stored = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, facts);
    CloseHandle(file);
    return !stored                                              ? DISK_DEVICE
           : facts->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? DISK_FOLDER
                                                                : DISK_FILE;
}

DiskKind disk_kind(const char *path) {
    BY_HANDLE_FILE_INFORMATION facts;
    return examine(path, &facts);
}

// stat() would not do: its st_ino is always 0.
bool disk_same_file(const char *one, const char *other) {
    BY_HANDLE_FILE_INFORMATION a;
    BY_HANDLE_FILE_INFORMATION b;
    return examine(one, &a) == DISK_FILE && examine(other, &b) == DISK_FILE &&
           a.dwVolumeSerialNumber == b.dwVolumeSerialNumber && a.nFileIndexHigh == b.nFileIndexHigh &&
           a.nFileIndexLow == b.nFileIndexLow;
}

char *disk_real_path(const char *path) {
    char real[PATH_BYTES];
    DWORD length = 0;
    if (GetFileAttributesA(path) & FILE_ATTRIBUTE_REPARSE_POINT) {
        HANDLE file = look_at(path);
        length = GetFinalPathNameByHandleA(file, real, sizeof real, 0);
        CloseHandle(file);
    }
    return length > 0 && length < sizeof real ? strdup(real) : _fullpath(NULL, path, 0);
}

// fopen() would not share the right to delete.
FILE *disk_create(const char *path) {
    HANDLE file = CreateFileA(path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        const DWORD cause = GetLastError();
        errno = cause == ERROR_PATH_NOT_FOUND ? ENOENT : cause == ERROR_INVALID_NAME ? EINVAL : EACCES;
        return NULL;
    }
    return _fdopen(_open_osfhandle((intptr_t)file, _O_WRONLY | _O_BINARY), "wb");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)place;
    (void)(type == FTW_DP ? _rmdir(path) : remove(path));
    return 0;
}

// Here a signal's handler has a thread of its own, so it may allocate.
void disk_remove_folder(const void *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

bool disk_make_folder(const char *path) {
    return _mkdir(path) == 0;
}

bool disk_sync(FILE *stream) {
    return _commit(fileno(stream)) == 0;
}

bool disk_replace(const char *from, const char *to) {
    for (int tries = 0; tries < REPLACE_TRIES; tries++) {
        if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
            return true;
        }
        Sleep(REPLACE_PAUSE_MILLISECONDS);
    }
    errno = EACCES;
    return false;
}
