#include "base/digest.h"

#include <md5.h>
#include <sha1.h>
#include <string.h>
#include <zlib.h>

#include "base/encoding.h"

Digest digest_of(DigestKind kind, const uint8_t *bytes, size_t size) {
    Digest digest = {.kind = kind};
    if (kind == DIGEST_CRC32) {
        const uLong crc = crc32_z(0, bytes, size);
        for (size_t i = 0; i < DIGEST_CRC32; i++) {
            digest.bytes[i] = (uint8_t)(crc >> (24 - 8 * i));
        }
    } else if (kind == DIGEST_MD5) {
        MD5_CTX context;
        MD5Init(&context);
        MD5Update(&context, bytes, size);
        MD5Final(digest.bytes, &context);
    } else if (kind == DIGEST_SHA1) {
        SHA1_CTX context;
        SHA1Init(&context);
        SHA1Update(&context, bytes, size);
        SHA1Final(digest.bytes, &context);
    }
    return digest;
}

bool digest_equal(const Digest *a, const Digest *b) {
    return a->kind == b->kind && memcmp(a->bytes, b->bytes, a->kind) == 0;
}

const char *digest_kind_name(DigestKind kind) {
    return kind == DIGEST_CRC32 ? "CRC32" : kind == DIGEST_MD5 ? "MD5" : "SHA-1";
}

Digest digest_parse(Span hex) {
    Digest digest = {.kind = (DigestKind)(hex.length / 2)};
    const bool known = digest.kind == DIGEST_CRC32 || digest.kind == DIGEST_MD5 || digest.kind == DIGEST_SHA1;
    return known && hex.length <= 2 * DIGEST_SHA1 && hex_decode(hex, digest.bytes) ? digest : (Digest){0};
}

DigestText digest_text(const Digest *digest) {
    DigestText result = {""};
    for (size_t i = 0; i < 2 * (size_t)digest->kind; i++) {
        result.text[i] = "0123456789abcdef"[digest->bytes[i / 2] >> (i % 2 ? 0 : 4) & 0xF];
    }
    return result;
}
