#include <stdio.h>

#include "cli/describe/describe.h"

static const char opening[] =
    ".TH FRAMESHAVE 1 \"\" \"frameshave " FRAMESHAVE_VERSION "\" \"User Commands\"\n"
    ".ad l\n.nh\n"
    ".SH NAME\n"
    "frameshave \\- find the fastest inputs for a game, and take the game apart\n"
    ".SH SYNOPSIS\n"
    ".B frameshave\n"
    "COMMAND [WORD]... [OPTION]...\n"
    ".br\n"
    ".B frameshave \\-\\-version\n"
    ".br\n"
    "mpirun \\-n RANKS\n"
    ".B frameshave\\-mpi search\n"
    "PROFILE [OPTION]...\n"
    ".SH DESCRIPTION\n"
    "A route search and a reverse-engineering workbench for tool-assisted speedruns.\n"
    "Start with\n"
    ".BR \"frameshave demo\" .\n"
    "The examples below use the files that\n"
    ".B frameshave demo \\-\\-files .\n"
    "writes.\n"
    ".SH COMMANDS\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nThe job is done.\n"
    ".TP\n1\nThe answer is no: no route was found, say, or a password is wrong.\n"
    ".TP\n2\nThe command line or a file is bad. The message says where.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B LIBRETRO_DIRECTORY\nThe first folder in which a libretro core is looked for.\n"
    ".TP\n.B FRAMESHAVE_CORE_LOG\nIf set, a libretro core's messages go to standard error.\n"
    ".TP\n.B FRAMESHAVE_VECTORS\nThe widest vector instructions to use: plain, avx2 or avx512. Results are "
    "the same.\n"
    ".SH FILES\n"
    "These are under the prefix of the installation, such as /usr.\n"
    ".TP\n.I share/doc/frameshave/\nThe manual. Begin at README.md.\n"
    ".TP\n.I share/frameshave/games/\nProfiles, password codecs and generators to copy and adapt.\n";

// Text that roff leaves alone, and that can be pasted from the page into a shell.
static void print_text(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        const char *escape = *text == '\\'   ? "\\e"
                             : *text == '-'  ? "\\-"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                             : *text == '"'  ? "\\(dq"
                             : *text == '\n' ? "\n\\&"
                                             : NULL;
        fputs(escape ? escape : (char[]){*text, '\0'}, stdout);
    }
}

static void print_line(const char *before, const char *text) {
    fputs(before, stdout);
    print_text(text);
    putchar('\n');
}

static void print_option(const Option *option) {
    fputs(".TP\n\\fB", stdout);
    if (option->letter) {
        printf("\\-%c, ", option->letter);
    }
    fputs("\\-\\-", stdout);
    print_text(option->name);
    print_line("\\fR ", option->value ? option->value : "");
    print_line("", option->help);
}

void describe_man(void) {
    fputs(opening, stdout);
    const Command *command = NULL;
    for (size_t i = 0; (command = catalog_command(i)); i++) {
        fputs(".SS ", stdout);
        print_text(command->name);
        print_line(" ", command->words);
        print_line("", command->summary);
        const Option *option = NULL;
        for (size_t n = 0; (option = catalog_option(command, n)); n++) {
            print_option(option);
        }
        print_line(".TP\nExample:\n", command->example);
    }
    fputs(closing, stdout);
}
