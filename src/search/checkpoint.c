#include "search/checkpoint.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>
#include <zstd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"

// Numbers are stored as the computer holds them. Every target is little-endian.
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "checkpoints are little-endian");

enum { CHUNK = 1 << 16, COMPRESSION_LEVEL = -1, DEFAULT_SECONDS = 60, WORK_FOR_EACH_SAVE = 40 };

typedef struct {
    char magic[20];
    uint32_t version;
    uint64_t fingerprint;
} Header;

static const char magic[sizeof(((Header *)0)->magic)] = "frameshave search\n\x1A";

struct CheckpointWriter {
    FileWriter file;
    ZSTD_CCtx *packer;
    XXH3_state_t *checksum;
    bool failed;
    uint8_t chunk[CHUNK];
};

struct CheckpointReader {
    char *path;
    uint32_t version;
    FILE *stream;
    ZSTD_DCtx *unpacker;
    ZSTD_inBuffer input;
    uint8_t chunk[CHUNK];
};

static char *path_of(const CheckpointName *name, Error *error) {
    return memory_format(error, "%s/%s.checkpoint", name->folder, name->kind);
}

// A search that is killed while it saves leaves the file that was to take the checkpoint's place.
static void remove_leftovers(const char *folder, const char *path) {
    DIR *listing = opendir(folder);
    const char *name = path_name(path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        Error ignored;
        if (strncmp(entry->d_name, name, strlen(name)) == 0 && path_has_extension(entry->d_name, ".part")) {
            char *leftover = path_beside(path, entry->d_name, &ignored);
            if (leftover) {
                remove(leftover);
            }
            free(leftover);
        }
    }
    if (listing) {
        closedir(listing);
    }
}

bool checkpoint_prepare(const CheckpointName *name, bool resume, bool *present, Error *error) {
    char *path = folder_create(name->folder, error) ? path_of(name, error) : NULL;
    *present = path && file_exists(path);
    FileWriter trial = {0};
    const bool ready =
        path &&
        (resume || !*present ||
         FAIL(error, "%s: a checkpoint is there already; add --resume to go on from it, or delete it",
              path)) &&
        file_begin(&trial, path, error);
    file_abandon(&trial);
    if (ready) {
        remove_leftovers(name->folder, path);
    }
    free(path);
    return ready;
}

bool checkpoint_exists(const CheckpointName *name) {
    char *path = path_of(name, &(Error){0});
    const bool exists = path && file_exists(path);
    free(path);
    return exists;
}

bool checkpoint_discard(const CheckpointName *name, Error *error) {
    char *path = path_of(name, error);
    const bool gone =
        path && (!file_exists(path) || remove(path) == 0 || FAIL(error, "%s: it cannot be deleted", path));
    free(path);
    return gone;
}

void checkpoint_abandon(CheckpointWriter *writer) {
    if (!writer) {
        return;
    }
    file_abandon(&writer->file);
    ZSTD_freeCCtx(writer->packer);
    XXH3_freeState(writer->checksum);
    free(writer);
}

static void emit(CheckpointWriter *writer, const void *bytes, size_t size) {
    XXH3_64bits_update(writer->checksum, bytes, size);
    fwrite(bytes, 1, size, writer->file.stream);
}

static bool keep_version_1(const CheckpointName *name, const char *path, uint8_t *chunk, Error *error) {
    Header header = {0};
    FILE *stream = name->version > 1 ? fopen(path, "rb") : NULL;
    bool kept = !stream || fread(&header, sizeof header, 1, stream) != 1 || header.version != 1;
    char *copy_path = kept ? NULL : memory_format(error, "%s/%s.version-1", name->folder, name->kind);
    FileWriter copy = {0};
    if (copy_path && file_begin(&copy, copy_path, error)) {
        fwrite(&header, sizeof header, 1, copy.stream);
        while (!feof(stream) && !ferror(stream)) {
            fwrite(chunk, 1, fread(chunk, 1, CHUNK, stream), copy.stream);
        }
        kept = ferror(stream) ? FAIL(error, "%s: cannot read it", path) : file_commit(&copy, error);
    }
    file_abandon(&copy);
    free(copy_path);
    if (stream) {
        fclose(stream);
    }
    return kept;
}

CheckpointWriter *checkpoint_begin(const CheckpointName *name, Error *error) {
    CheckpointWriter *writer = memory_new(1, sizeof *writer, error);
    if (!writer) {
        return NULL;
    }
    writer->packer = ZSTD_createCCtx();
    writer->checksum = XXH3_createState();
    char *path = path_of(name, error);
    const bool begun = path && ((writer->packer && writer->checksum) || FAIL(error, "out of memory")) &&
                       keep_version_1(name, path, writer->chunk, error) &&
                       file_begin(&writer->file, path, error);
    free(path);
    if (!begun) {
        checkpoint_abandon(writer);
        return NULL;
    }
    ZSTD_CCtx_setParameter(writer->packer, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    XXH3_64bits_reset(writer->checksum);
    Header header = {.version = name->version, .fingerprint = name->fingerprint};
    memcpy(header.magic, magic, sizeof magic);
    emit(writer, &header, sizeof header);
    return writer;
}

static void pack(CheckpointWriter *writer, ZSTD_inBuffer input, ZSTD_EndDirective directive) {
    for (bool more = true; more && !writer->failed;) {
        ZSTD_outBuffer output = {writer->chunk, CHUNK, 0};
        const size_t left = ZSTD_compressStream2(writer->packer, &output, &input, directive);
        writer->failed = ZSTD_isError(left);
        emit(writer, writer->chunk, output.pos);
        more = directive == ZSTD_e_end ? left > 0 : input.pos < input.size;
    }
}

void checkpoint_write(CheckpointWriter *writer, const void *bytes, size_t size) {
    pack(writer, (ZSTD_inBuffer){bytes, size, 0}, ZSTD_e_continue);
}

void checkpoint_write_fields(CheckpointWriter *writer, const CheckpointField *fields, const void *record) {
    for (const CheckpointField *field = fields; field->stored > 0; field++) {
        checkpoint_write(writer, (const uint8_t *)record + field->offset, MIN(field->size, field->stored));
        for (size_t size = field->size; size < field->stored; size++) {
            checkpoint_write(writer, "", 1);
        }
    }
}

bool checkpoint_commit(CheckpointWriter *writer, Error *error) {
    pack(writer, (ZSTD_inBuffer){0}, ZSTD_e_end);
    const uint64_t checksum = XXH3_64bits_digest(writer->checksum);
    fwrite(&checksum, sizeof checksum, 1, writer->file.stream);
    const bool saved = writer->failed ? FAIL(error, "%s: out of memory", writer->file.path)
                                      : file_commit(&writer->file, error);
    checkpoint_abandon(writer);
    return saved;
}

bool checkpoint_expect(const CheckpointReader *reader, bool sound, Error *error) {
    return sound || FAIL(error, "%s: the checkpoint is damaged; delete it to start again", reader->path);
}

bool checkpoint_expect_problem(const CheckpointReader *reader, bool same, Error *error) {
    return same ||
           FAIL(error,
                "%s: the checkpoint is for another ROM, start movie, profile or emulator; resume with "
                "the same ones, or choose another folder",
                reader->path);
}

bool checkpoint_is_version_1(const CheckpointReader *reader) {
    return reader->version == 1;
}

// Reads to the end, holding back the last bytes, which are the checksum of all before them.
static bool is_whole(CheckpointReader *reader, const Header *header, XXH3_state_t *checksum) {
    uint64_t stored = 0;
    XXH3_64bits_reset(checksum);
    XXH3_64bits_update(checksum, header, sizeof *header);
    if (fread(reader->chunk, sizeof stored, 1, reader->stream) != 1) {
        return false;
    }
    for (size_t got = 0;
         (got = fread(reader->chunk + sizeof stored, 1, CHUNK - sizeof stored, reader->stream));) {
        XXH3_64bits_update(checksum, reader->chunk, got);
        memmove(reader->chunk, reader->chunk + got, sizeof stored);
    }
    memcpy(&stored, reader->chunk, sizeof stored);
    return stored == XXH3_64bits_digest(checksum) && fseek(reader->stream, sizeof *header, SEEK_SET) == 0;
}

static bool check(CheckpointReader *reader, const CheckpointName *name, Error *error) {
    XXH3_state_t *checksum = XXH3_createState();
    if (!checksum) {
        return FAIL(error, "out of memory");
    }
    Header header = {0};
    const bool whole = fread(&header, sizeof header, 1, reader->stream) == 1 &&
                       memcmp(header.magic, magic, sizeof magic) == 0 && is_whole(reader, &header, checksum);
    XXH3_freeState(checksum);
    if (!checkpoint_expect(reader, whole, error)) {
        return false;
    }
    reader->version = header.version;
    if (header.version > name->version) {
        return FAIL(error, "%s: the checkpoint has format version %u; update frameshave to resume it",
                    reader->path, header.version);
    }
    return checkpoint_expect_problem(reader, header.version == 1 || header.fingerprint == name->fingerprint,
                                     error);
}

CheckpointReader *checkpoint_open(const CheckpointName *name, Error *error) {
    CheckpointReader *reader = memory_new(1, sizeof *reader, error);
    if (!reader) {
        return NULL;
    }
    reader->path = path_of(name, error);
    reader->unpacker = ZSTD_createDCtx();
    bool open = reader->path && (reader->unpacker || FAIL(error, "out of memory"));
    if (open) {
        reader->stream = fopen(reader->path, "rb");
        open = reader->stream ? check(reader, name, error)
                              : FAIL(error, "%s: cannot read it: %s", reader->path, strerror(errno));
    }
    if (!open) {
        checkpoint_close(reader);
        return NULL;
    }
    return reader;
}

bool checkpoint_read(CheckpointReader *reader, void *bytes, size_t size, Error *error) {
    ZSTD_outBuffer output = {bytes, size, 0};
    bool sound = true;
    while (sound && output.pos < size) {
        if (reader->input.pos == reader->input.size) {
            reader->input = (ZSTD_inBuffer){reader->chunk, fread(reader->chunk, 1, CHUNK, reader->stream), 0};
        }
        const size_t before = output.pos;
        const size_t hint = ZSTD_decompressStream(reader->unpacker, &output, &reader->input);
        sound = !ZSTD_isError(hint) && (output.pos > before || reader->input.size > 0);
    }
    return checkpoint_expect(reader, sound, error);
}

bool checkpoint_skip(CheckpointReader *reader, size_t size, Error *error) {
    uint8_t ignored[4096];
    for (size_t done = 0; done < size; done += sizeof ignored) {
        if (!checkpoint_read(reader, ignored, MIN(size - done, sizeof ignored), error)) {
            return false;
        }
    }
    return true;
}

bool checkpoint_read_fields(CheckpointReader *reader, const CheckpointField *fields, void *record,
                            Error *error) {
    for (const CheckpointField *field = fields; field->stored > 0; field++) {
        const size_t size = MIN(field->size, field->stored);
        if (!checkpoint_read(reader, memset((uint8_t *)record + field->offset, 0, field->size), size,
                             error) ||
            !checkpoint_skip(reader, field->stored - size, error)) {
            return false;
        }
    }
    return true;
}

void checkpoint_close(CheckpointReader *reader) {
    if (!reader) {
        return;
    }
    if (reader->stream) {
        fclose(reader->stream);
    }
    ZSTD_freeDCtx(reader->unpacker);
    free(reader->path);
    free(reader);
}

void checkpoint_schedule(CheckpointClock *clock, double began, double ended) {
    const double by_default = MAX(DEFAULT_SECONDS, (ended - began) * WORK_FOR_EACH_SAVE);
    clock->due = ended + (clock->every > 0 ? clock->every : by_default);
}
