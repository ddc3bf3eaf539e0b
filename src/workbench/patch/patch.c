#include "workbench/patch/patch.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "base/memory.h"
#include "workbench/patch/formats/formats.h"
#include "workbench/patch/header.h"

const char *const patch_format_names[PATCH_FORMAT_COUNT] = {"IPS", "IPS32", "BPS", "UPS"};

static const PatchFormatOps *const formats[PATCH_FORMAT_COUNT] = {&ips_format, &ips32_format, &bps_format,
                                                                  &ups_format};

PatchFingerprint patch_fingerprint(const uint8_t *bytes, size_t size) {
    return (PatchFingerprint){size, (uint32_t)crc32_z(0, bytes, size)};
}

bool patch_format_of_path(const char *path, PatchFormat *format) {
    const char *dot = strrchr(path, '.');
    for (PatchFormat each = 0; dot && each < PATCH_FORMAT_COUNT; each++) {
        if (span_is(span_of(dot + 1), patch_format_names[each])) {
            *format = each;
            return true;
        }
    }
    return false;
}

bool patch_parse(Patch *patch, const uint8_t *bytes, size_t size, Error *error) {
    for (PatchFormat format = 0; format < PATCH_FORMAT_COUNT; format++) {
        const size_t magic = strlen(formats[format]->magic);
        if (size >= magic && memcmp(bytes, formats[format]->magic, magic) == 0) {
            *patch = (Patch){.format = format, .body = bytes + magic, .body_end = bytes + size};
            return formats[format]->parse(patch, error);
        }
    }
    return FAIL(error, "this is not an IPS, IPS32, BPS or UPS patch");
}

bool patch_check(const Patch *patch, uint64_t *records, Error *error) {
    return formats[patch->format]->check(patch, records, error);
}

static bool check_growth(uint64_t from, uint64_t to, Error *error) {
    return (to <= PATCH_FILE_LIMIT && to <= from + PATCH_GROWTH_LIMIT) ||
           FAIL(error,
                "the patch would make a file of %" PRIu64 " bytes; the limit is %d MiB, and %d MiB more "
                "than the source",
                to, PATCH_FILE_LIMIT >> 20, PATCH_GROWTH_LIMIT >> 20);
}

static bool has_fingerprint(PatchFingerprint found, PatchFingerprint wanted) {
    return found.size == wanted.size && found.crc == wanted.crc;
}

static PatchVerdict apply_checked(const Patch *patch, Buffer *file, const char *if_target, Error *error) {
    const PatchFingerprint found = patch_fingerprint(file->data, file->size);
    const bool fits = has_fingerprint(found, patch->source);
    // Damage is told before a wrong file, and before a small patch can cost much memory.
    if ((!fits || patch->target.size > 2 * found.size) && !patch_check(patch, &(uint64_t){0}, error)) {
        return PATCH_BAD_INPUT;
    }
    if (!fits) {
        header_explain_mismatch(file, found, patch->source,
                                has_fingerprint(found, patch->target) ? if_target : NULL, error);
        return PATCH_REFUSED;
    }
    if (!check_growth(file->size, patch->target.size, error) ||
        !formats[patch->format]->apply(patch, file, error)) {
        return PATCH_BAD_INPUT;
    }
    const uint32_t crc = patch_fingerprint(file->data, file->size).crc;
    return patch_verdict(
        crc == patch->target.crc ||
        FAIL(error, "the patch is faulty: it promises CRC32 %08X and gives %08X", patch->target.crc, crc));
}

PatchVerdict patch_apply(const Patch *patch, Buffer *file, Error *error) {
    if (patch_has_checksums(patch)) {
        return apply_checked(patch, file, "it is already patched", error);
    }
    return patch_verdict(check_growth(file->size, patch->reach, error) &&
                         formats[patch->format]->apply(patch, file, error));
}

PatchVerdict patch_undo(const Patch *patch, Buffer *file, Error *error) {
    if (patch->format != PATCH_UPS) {
        return REFUSE(error, "%s does not keep the old bytes; only a UPS patch can be undone",
                      patch_format_names[patch->format]);
    }
    Patch backwards = *patch;
    backwards.source = patch->target;
    backwards.target = patch->source;
    return apply_checked(&backwards, file, "it is not patched", error);
}

PatchVerdict patch_create(PatchFormat format, const Buffer *source, const Buffer *target, Buffer *patch,
                          Error *error) {
    if (!check_growth(source->size, target->size, error)) {
        return PATCH_BAD_INPUT;
    }
    buffer_append_text(patch, formats[format]->magic);
    const PatchVerdict verdict = formats[format]->create(source, target, patch, error);
    return verdict == PATCH_DONE ? patch_verdict(buffer_ok(patch, error)) : verdict;
}
