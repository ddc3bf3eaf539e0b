#include "cli/catalog.h"

#include <string.h>

static const Command *const tables[] = {
#define COMMAND_TABLE(table) table,
#include "command_tables.inc"
#undef COMMAND_TABLE
    NULL,
};

static const Option common_options[] = {
    {"json", NULL, "print the result as one JSON object", 0},
    {"help", NULL, "show this help", 'h'},
    {0},
};

const Command *catalog_command(size_t index) {
    for (const Command *const *table = tables; *table; table++) {
        for (const Command *command = *table; command->name; command++) {
            if (index-- == 0) {
                return command;
            }
        }
    }
    return NULL;
}

const Option *catalog_option(const Command *command, size_t index) {
    for (size_t table = 0; table <= OPTION_TABLES; table++) {
        const Option *option = table < OPTION_TABLES ? command->options[table] : common_options;
        for (; option && option->name; option++) {
            if (index-- == 0) {
                return option;
            }
        }
    }
    return NULL;
}

bool catalog_in_group(const Command *command, const char *group) {
    const size_t length = strcspn(command->name, " ");
    return strlen(group) == length && strncmp(command->name, group, length) == 0;
}
