// Both scripts take the first two words as the command if the table has such a name, and else the first.
#include <stdio.h>
#include <string.h>

#include "cli/describe/describe.h"

static const char bash_ending[] =
    ")\n"
    "_frameshave() {\n"
    "    local typed=${COMP_WORDS[COMP_CWORD]} name=\"${COMP_WORDS[*]:1:2}\" offers=\n"
    "    [[ -v _frameshave_options[\"$name\"] ]] || name=${COMP_WORDS[1]:-none}\n"
    "    if ((COMP_CWORD == 1)); then\n"
    "        offers=\"$(printf '%s\\n' \"${!_frameshave_options[@]}\" | cut -d' ' -f1) --help --version\"\n"
    "    elif [[ $typed == -* ]]; then\n"
    "        offers=${_frameshave_options[\"$name\"]}\n"
    "    elif ((COMP_CWORD == 2)); then\n"
    "        for name in \"${!_frameshave_options[@]}\"; do\n"
    "            [[ $name == \"${COMP_WORDS[1]} \"* ]] && offers+=\" ${name#* }\"\n"
    "        done\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$offers\" -- \"$typed\" | sort -u)\n"
    "}\n"
    "complete -o default -F _frameshave frameshave\n";

static const char zsh_ending[] =
    "*)\n"
    "    local -a rows=(${${(M)summaries:#$words[2] *}#* })\n"
    "    ((CURRENT == 2)) && rows=(${summaries:#[^: ]# *} ${(u)${(M)summaries:#[^: ]# *}%% *})\n"
    "    _describe command rows ;;\n"
    "esac\n";

void describe_bash(void) {
    puts("declare -gA _frameshave_options=(");
    const Command *command = NULL;
    for (size_t i = 0; (command = catalog_command(i)); i++) {
        printf("    ['%s']='", command->name);
        const Option *option = NULL;
        for (size_t n = 0; (option = catalog_option(command, n)); n++) {
            printf("%s--%s", n > 0 ? " " : "", option->name);
        }
        puts("'");
    }
    fputs(bash_ending, stdout);
}

// For use between single quotes. A backslash goes before the characters in `special`.
static void print_quoted(const char *text, const char *special) {
    for (; *text; text++) {
        if (*text == '\'') {
            fputs("'\\''", stdout);
        } else {
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
        }
    }
}

static void print_zsh_option(const char *dashes, const char *name, const Option *option) {
    printf("        '*%s%s[", dashes, name);
    print_quoted(option->help, "[]:\\");
    putchar(']');
    if (option->value) {
        putchar(':');
        print_quoted(option->value, ":\\");
        fputs(":_files", stdout);
    }
    puts("' \\");
}

static void print_zsh_case(const Command *command) {
    const int words = strchr(command->name, ' ') ? 2 : 1;
    printf("'%s '*)\n    shift %d words; ((CURRENT -= %d))\n    _arguments \\\n", command->name, words,
           words);
    const Option *option = NULL;
    for (size_t n = 0; (option = catalog_option(command, n)); n++) {
        print_zsh_option("--", option->name, option);
        if (option->letter) {
            print_zsh_option("-", (char[]){option->letter, '\0'}, option);
        }
    }
    puts("        '*:file:_files' ;;");
}

void describe_zsh(void) {
    puts("#compdef frameshave\nlocal -a summaries=(");
    const Command *command = NULL;
    for (size_t i = 0; (command = catalog_command(i)); i++) {
        printf("    '%s:", command->name);
        print_quoted(command->summary, "");
        puts("'");
    }
    puts(")\ncase \"${words[2,CURRENT-1]} \" in");
    for (int two_words = 1; two_words >= 0; two_words--) {
        for (size_t i = 0; (command = catalog_command(i)); i++) {
            if ((strchr(command->name, ' ') != NULL) == two_words) {
                print_zsh_case(command);
            }
        }
    }
    fputs(zsh_ending, stdout);
}
