// The checksums by which ROMs are known. A digest's size tells its kind.
#pragma once

#include "base/text.h"

typedef enum { DIGEST_NONE = 0, DIGEST_CRC32 = 4, DIGEST_MD5 = 16, DIGEST_SHA1 = 20 } DigestKind;

typedef struct {
    DigestKind kind;
    uint8_t bytes[DIGEST_SHA1];
} Digest;

typedef struct {
    char text[2 * DIGEST_SHA1 + 1];
} DigestText;

Digest digest_of(DigestKind kind, const uint8_t *bytes, size_t size);
bool digest_equal(const Digest *a, const Digest *b);
const char *digest_kind_name(DigestKind kind);

// Hex digits in either case. Anything that is not a whole digest gives DIGEST_NONE.
Digest digest_parse(Span hex);
DigestText digest_text(const Digest *digest);
