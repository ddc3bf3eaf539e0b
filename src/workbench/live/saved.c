#include "workbench/live/saved.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "base/memory.h"

#define MAGIC "frameshave scan\n"
enum { VERSION = 1, KEPT_BYTES = 4, PLAIN_LIMIT = CHUNK_SIZE / 8 + CHUNK_SIZE + MARK_BITS, FAST_LEVEL = -1 };

typedef struct {
    char magic[sizeof MAGIC - 1];
    uint32_t version;
    int32_t id;
    uint64_t started;
    char type[8];
} FileHeader;

typedef struct {
    uint64_t address;
    uint32_t size;
    uint32_t length;
} RecordHeader;

struct SavedCodec {
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
    uint8_t plain[PLAIN_LIMIT];
    uint8_t packed[ZSTD_COMPRESSBOUND(PLAIN_LIMIT)];
};

static bool fail_damaged(Error *error) {
    return FAIL(error, "the saved scan is damaged; go back with --undo, or start again with --restart");
}

static bool read_header(SavedScan *saved, Error *error) {
    FileHeader header;
    if (fread(&header, sizeof header, 1, saved->stream) != 1 ||
        memcmp(header.magic, MAGIC, sizeof header.magic) != 0) {
        return FAIL(error, "this is not a saved scan; give --state the name of a new file");
    }
    if (header.version != VERSION) {
        return FAIL(error, "the scan was saved in format %u, and this frameshave reads only format %d",
                    header.version, VERSION);
    }
    saved->process = (Process){header.id, header.started};
    return expr_type_parse((Span){header.type, strnlen(header.type, sizeof header.type)}, &saved->type,
                           error);
}

bool saved_scan_open(SavedScan *saved, const char *path, Error *error) {
    *saved = (SavedScan){.stream = fopen(path, "rb"), .path = path};
    if (!saved->stream) {
        return FAIL(error, "%s: cannot read it: %s", path, strerror(errno));
    }
    if (!read_header(saved, error)) {
        saved_scan_close(saved);
        return FAIL_IN(error, "%s", path);
    }
    return true;
}

bool saved_scan_next(SavedScan *saved, SavedRecord *record, Error *error) {
    RecordHeader header;
    if (fread(&header, sizeof header, 1, saved->stream) != 1 || header.size > CHUNK_SIZE ||
        (header.size | header.address) % PROCESS_PAGE != 0 ||
        header.length > ZSTD_COMPRESSBOUND(PLAIN_LIMIT) || (header.size == 0) != (header.length == 0)) {
        return fail_damaged(error);
    }
    record->address = header.address;
    record->size = header.size;
    buffer_truncate(&record->packed, 0);
    uint8_t *room = buffer_extend(&record->packed, header.length);
    return buffer_ok(&record->packed, error) &&
           (fread(room, 1, header.length, saved->stream) == header.length || fail_damaged(error));
}

void saved_scan_close(SavedScan *saved) {
    if (saved->stream) {
        fclose(saved->stream);
    }
    *saved = (SavedScan){0};
}

bool saved_scan_begin(FileWriter *writer, const char *path, const Process *process, ExprType type,
                      Error *error) {
    FileHeader header = {.version = VERSION, .id = process->id, .started = process->started};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    snprintf(header.type, sizeof header.type, "%s", expr_type_name(type));
    if (!file_begin(writer, path, error)) {
        return false;
    }
    fwrite(&header, sizeof header, 1, writer->stream);
    return true;
}

void saved_scan_add(FileWriter *writer, const SavedRecord *record) {
    const RecordHeader header = {record->address, record->size, (uint32_t)record->packed.size};
    fwrite(&header, sizeof header, 1, writer->stream);
    fwrite(buffer_text(&record->packed), 1, record->packed.size, writer->stream);
}

static char *undo_path(const char *path, Error *error) {
    return memory_format(error, "%s.undo", path);
}

bool saved_scan_commit(FileWriter *writer, const char *path, Error *error) {
    saved_scan_add(writer, &(SavedRecord){0});
    char *undo = undo_path(path, error);
    if (!undo) {
        return false;
    }
    // A full disk must not cost the step before.
    const bool moved = writer->temporary && fflush(writer->stream) == 0 && !ferror(writer->stream) &&
                       rename(writer->path, undo) == 0;
    if (!moved && !file_exists(path)) {
        remove(undo); // that of a search which is gone
    }
    const bool committed = file_commit(writer, error);
    if (moved && !committed) {
        rename(undo, path);
    }
    free(undo);
    return committed;
}

bool saved_scan_undo(const char *path, Error *error) {
    char *undo = undo_path(path, error);
    const bool undone =
        undo && (rename(undo, path) == 0 ||
                 FAIL(error, "%s: there is no earlier step to go back to: %s", undo, strerror(errno)));
    free(undo);
    return undone;
}

SavedCodec *saved_scan_codec_new(Error *error) {
    SavedCodec *codec = memory_new(1, sizeof *codec, error);
    if (!codec) {
        return NULL;
    }
    codec->packer = ZSTD_createCCtx();
    codec->unpacker = ZSTD_createDCtx();
    if (!codec->packer || !codec->unpacker) {
        saved_scan_codec_free(codec);
        error_set(error, "out of memory");
        return NULL;
    }
    ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_compressionLevel, FAST_LEVEL);
    ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_checksumFlag, 1);
    return codec;
}

void saved_scan_codec_free(SavedCodec *codec) {
    if (codec) {
        ZSTD_freeCCtx(codec->packer);
        ZSTD_freeDCtx(codec->unpacker);
        free(codec);
    }
}

// A bit for each of 64 bytes that a candidate covers. `word` may be the one after the last.
static uint64_t covered(const ScanChunk *chunk, uint32_t word) {
    const uint64_t marks = word < chunk_words(chunk) ? chunk->marks[word] : 0;
    const uint64_t before = word > 0 ? chunk->marks[word - 1] : 0;
    uint64_t cover = marks;
    for (int shift = 1; shift < KEPT_BYTES; shift++) {
        cover |= marks << shift | before >> (MARK_BITS - shift);
    }
    return cover;
}

bool saved_scan_pack(SavedCodec *codec, const ScanChunk *chunk, Buffer *packed, Error *error) {
    size_t size = chunk->size / 8;
    memcpy(codec->plain, chunk->marks, size);
    for (uint32_t word = 0; word <= chunk_words(chunk); word++) {
        const uint8_t *bytes = chunk->bytes + (size_t)word * MARK_BITS;
        uint64_t cover = covered(chunk, word);
        if (cover == UINT64_MAX) {
            memcpy(codec->plain + size, bytes, MARK_BITS);
            size += MARK_BITS;
            continue;
        }
        for (; cover != 0; cover &= cover - 1) {
            codec->plain[size++] = bytes[__builtin_ctzll(cover)];
        }
    }
    const size_t length =
        ZSTD_compress2(codec->packer, codec->packed, sizeof codec->packed, codec->plain, size);
    if (ZSTD_isError(length)) {
        return FAIL(error, "cannot compress the scan: %s", ZSTD_getErrorName(length));
    }
    buffer_truncate(packed, 0);
    buffer_append(packed, codec->packed, length);
    return buffer_ok(packed, error);
}

bool saved_scan_unpack(SavedCodec *codec, const Buffer *packed, ScanChunk *chunk, uint8_t *old,
                       Error *error) {
    const size_t size =
        ZSTD_decompressDCtx(codec->unpacker, codec->plain, sizeof codec->plain, packed->data, packed->size);
    size_t used = chunk->size / 8;
    memcpy(chunk->marks, codec->plain, used);
    for (uint32_t word = 0; word <= chunk_words(chunk); word++) {
        uint8_t *bytes = old + (size_t)word * MARK_BITS;
        uint64_t cover = covered(chunk, word);
        if (cover == UINT64_MAX) {
            memcpy(bytes, codec->plain + used, MARK_BITS);
            used += MARK_BITS;
            continue;
        }
        for (; cover != 0; cover &= cover - 1) {
            bytes[__builtin_ctzll(cover)] = codec->plain[used++];
        }
    }
    return used == size || fail_damaged(error);
}
