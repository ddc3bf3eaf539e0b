// What stands in for the program reader where native programs cannot be run. No program opens, so nothing
// else here is reached.
#include "machine/native/program.h"
#include "machine/native/protocol.h"

const char native_worker_role[] = "";

static bool refuse(Error *error) {
    return FAIL(error, "native programs run only on x86-64 Linux");
}

NativeProgram *program_open(const char *path, Error *error) {
    refuse(error);
    error_prefix(error, "%s", path);
    return NULL;
}

void program_close(NativeProgram *program) {
    (void)program;
}

bool program_describe(const NativeProgram *program, NativeOrder *order, Error *error) {
    (void)program, (void)order;
    return refuse(error);
}

bool program_is_stripped(const NativeProgram *program) {
    (void)program;
    return false;
}

bool program_visit_variables(const NativeProgram *program, VariableVisitor *visit, void *context,
                             Error *error) {
    (void)program, (void)visit, (void)context;
    return refuse(error);
}

bool program_find_function(const NativeProgram *program, const char *name, uint32_t *address, Error *error) {
    (void)program, (void)name;
    *address = 0;
    return refuse(error);
}

bool program_add_hook(const NativeProgram *program, NativeOrder *order, const char *name, HookKind kind,
                      HookResult result, Error *error) {
    (void)program, (void)order, (void)name, (void)kind, (void)result;
    return refuse(error);
}

bool program_refuse_threads(const NativeProgram *program, NativeOrder *order, Error *error) {
    (void)program, (void)order;
    return refuse(error);
}
