// Which builds of the vector code may run. All of them give the same results.
#pragma once

#include "base/error.h"

// Each needs what cmake/platform.cmake compiles it for.
typedef enum { VECTORS_PLAIN, VECTORS_AVX2, VECTORS_AVX512 } Vectors;

// The widest that the processor has and FRAMESHAVE_VECTORS allows.
Vectors vectors_widest(void);
// The one of three builds that it allows. Other processors have only the first.
#ifdef __x86_64__
#define VECTORS_CHOOSE(plain, avx2, avx512) ((__typeof__(plain)[]){plain, avx2, avx512}[vectors_widest()])
#else
#define VECTORS_CHOOSE(plain, avx2, avx512) (plain)
#endif
// As that variable spells it.
const char *vectors_name(Vectors vectors);
// Refuses a FRAMESHAVE_VECTORS that names none of them.
bool vectors_check(Error *error);
