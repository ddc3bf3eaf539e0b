#include <stdio.h>

#include "mock.h"

static bool can_write_in(const char *folder) {
    char path[4096];
    snprintf(path, sizeof path, "%s/mock.sav", folder);
    FILE *file = fopen(path, "w");
    return file && fclose(file) == 0;
}

const char *mock_audit(retro_environment_t environment) {
    bool truth = false;
    const char *folder = NULL;
    int context = -1;
    uint64_t untouched = 0;
    struct retro_hw_render_callback hardware = {0};
    struct retro_variable undeclared = {"mock_undeclared", "stale"};
    if (!environment(RETRO_ENVIRONMENT_GET_CAN_DUPE, &truth) || !truth) {
        return "can-dupe";
    }
    if (!environment(RETRO_ENVIRONMENT_GET_VARIABLE_UPDATE, &truth) || truth) {
        return "variable-update";
    }
    if (!environment(RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY, &folder) || !folder) {
        return "system directory";
    }
    if (!environment(RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY, &folder) || can_write_in(folder)) {
        return "save directory";
    }
    if (!environment(RETRO_ENVIRONMENT_GET_SAVESTATE_CONTEXT, &context) || context != 0) {
        return "state context";
    }
    if (environment(RETRO_ENVIRONMENT_GET_VARIABLE, &undeclared) || undeclared.value) {
        return "an undeclared option";
    }
    if (environment(RETRO_ENVIRONMENT_SET_HW_RENDER, &hardware) || environment(9999, &untouched)) {
        return "a call that it cannot serve";
    }
    if (environment(44 | RETRO_ENVIRONMENT_EXPERIMENTAL, &untouched) || untouched != 0) {
        return "the experimental bit";
    }
    return NULL;
}
