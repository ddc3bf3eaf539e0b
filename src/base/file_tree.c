#include "base/file_tree.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/memory.h"

typedef struct {
    char **paths;
    size_t count;
    size_t capacity;
} Listing;

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool list_folder(const char *folder, Listing *listing, Error *error) {
    DIR *entries = opendir(folder);
    if (!entries) {
        return FAIL(error, "%s: cannot list it: %s", folder, strerror(errno));
    }
    bool listed = true;
    for (const struct dirent *entry; listed && (entry = readdir(entries));) {
        if (entry->d_name[0] != '.') {
            listed =
                memory_reserve(&listing->paths, &listing->capacity, listing->count + 1, sizeof(char *),
                               error) &&
                (listing->paths[listing->count++] = memory_format(error, "%s/%s", folder, entry->d_name));
        }
    }
    closedir(entries);
    if (listed && listing->count > 0) {
        qsort(listing->paths, listing->count, sizeof(char *), compare_paths);
    }
    return listed;
}

bool file_tree_visit(const char *folder, FileVisitor *visit, void *context, Error *error) {
    Listing listing = {0};
    bool visited = list_folder(folder, &listing, error);
    for (size_t i = 0; i < listing.count; i++) {
        struct stat status;
        if (visited && stat(listing.paths[i], &status) == 0) {
            visited = S_ISDIR(status.st_mode)
                          ? file_tree_visit(listing.paths[i], visit, context, error)
                          : !S_ISREG(status.st_mode) || visit(context, listing.paths[i], error);
        }
        free(listing.paths[i]);
    }
    free(listing.paths);
    return visited;
}

bool file_hash(const char *path, uint64_t *hash, Error *error) {
    FILE *stream = fopen(path, "rb");
    uint8_t chunk[1 << 16];
    for (size_t got = sizeof chunk; stream && got == sizeof chunk;) {
        got = fread(chunk, 1, sizeof chunk, stream);
        *hash = XXH3_64bits_withSeed(chunk, got, *hash);
    }
    const bool read =
        (stream && !ferror(stream)) || FAIL(error, "%s: cannot read it: %s", path, strerror(errno));
    if (stream) {
        fclose(stream);
    }
    return read;
}
