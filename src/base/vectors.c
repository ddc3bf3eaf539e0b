#include "base/vectors.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"

static const char variable[] = "FRAMESHAVE_VECTORS";
static const char *const names[] = {"plain", "avx2", "avx512"};

static Vectors supported(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        const bool has_512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                             __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi");
        return has_512 ? VECTORS_AVX512 : VECTORS_AVX2;
    }
#endif
    return VECTORS_PLAIN;
}

// COUNT_OF(names) if the variable holds something else.
static size_t allowed(void) {
    const char *value = getenv(variable);
    const Span name = span_trim(span_of(value ? value : ""));
    if (name.length == 0) {
        return VECTORS_AVX512;
    }
    size_t index = 0;
    while (index < COUNT_OF(names) && !span_is(name, names[index])) {
        index++;
    }
    return index;
}

Vectors vectors_widest(void) {
    static atomic_uint known; // 1 + the answer: every batch asks
    uint32_t answer = atomic_load_explicit(&known, memory_order_relaxed);
    if (answer == 0) {
        answer = 1 + (uint32_t)MIN(supported(), allowed());
        atomic_store_explicit(&known, answer, memory_order_relaxed);
    }
    return (Vectors)(answer - 1);
}

const char *vectors_name(Vectors vectors) {
    return names[vectors];
}

bool vectors_check(Error *error) {
    const NameList list = names_join(names, COUNT_OF(names));
    return allowed() < COUNT_OF(names) ||
           FAIL(error, "%s is '%s'; unset it, or make it one of: %s", variable, getenv(variable), list.text);
}
