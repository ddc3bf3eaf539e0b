#include "base/sidecar.h"
#include "support/support.h"

#define PARENT SIDECAR_ROLE_PREFIX "parent"
#define CHILD SIDECAR_ROLE_PREFIX "child"

enum { REFUSED = 7, STARTED = 8 };

static void a_sidecar_cannot_start_another(void **state) {
    (void)state;
    Error error;
    SharedMemory memory;
    Sidecar sidecar;
    assert_ok(shared_open(&memory, &error), error);
    assert_ok(sidecar_start(&sidecar, PARENT, memory, false, &error), error);
    assert_int_equal(sidecar_call(&sidecar, 60, &error), SIDECAR_DIED);
    assert_string_equal(error.text, format_text("crashed (exit status %d)", REFUSED));
    shared_close(&memory);
}

int main(void) {
    if (sidecar_has_role(CHILD)) {
        return 0;
    }
    if (sidecar_has_role(PARENT)) {
        return sidecar_start(&(Sidecar){0}, CHILD, sidecar_memory(), false, &(Error){0}) ? STARTED : REFUSED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_sidecar_cannot_start_another)};
    return RUN_TESTS(tests);
}
