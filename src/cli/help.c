#include "cli/help.h"

#include "cli/catalog.h"

void help_list(FILE *stream, const char *group) {
    fputs("frameshave finds the fastest inputs for a game, and helps to take it apart.\n\n"
          "Usage: frameshave COMMAND [WORD]... [OPTION]...\n\n",
          stream);
    const Command *command = NULL;
    for (size_t i = 0; (command = catalog_command(i)); i++) {
        if (!group || catalog_in_group(command, group)) {
            fprintf(stream, "  %-18s %s\n", command->name, command->summary);
        }
    }
    fputs("\nStart with `frameshave demo`. `frameshave COMMAND --help` shows options and an example.\n",
          stream);
}

void help_command(const Command *command) {
    printf("Usage: frameshave %s %s%s[OPTION]...\n\n%s\n\nOptions:\n", command->name, command->words,
           command->words[0] ? " " : "", command->summary);
    const Option *option = NULL;
    for (size_t i = 0; (option = catalog_option(command, i)); i++) {
        const char letter[] = {'-', option->letter, ',', '\0'};
        char usage[80];
        snprintf(usage, sizeof usage, "--%s %s", option->name, option->value ? option->value : "");
        printf("  %3s %-24s %s\n", option->letter ? letter : "", usage, option->help);
    }
    printf("\nExample:\n  %s\n", command->example);
}
