#include "cli/catalog.h"
#include "support/support.h"

#define PREFIX "'staged here/opt/tas'"

static int install(void **state) {
    return scratch_enter(state) ||
           shell("DESTDIR=\"$PWD/staged here\" " CMAKE_PROGRAM " --install " BUILD_DIR " --prefix /opt/tas")
               .status;
}

static void the_installed_program_has_its_games_and_manual(void **state) {
    (void)state;
    assert_string_equal(shell(PREFIX "/bin/frameshave password list bubble-bobble | wc -l").out, "2868\n");
    assert_int_equal(shell("diff -r " SOURCE_DIR "/games " PREFIX "/share/frameshave/games").status, 0);
    assert_int_equal(shell("test -x " PREFIX "/share/frameshave/games/sprilo/record.sh").status, 0);
    assert_int_equal(shell("test -d " PREFIX "/share/doc/frameshave/docs/../games/demo").status, 0);
    assert_int_equal(shell("diff -r " SOURCE_DIR "/docs " PREFIX "/share/doc/frameshave/docs").status, 0);
}

static void the_man_page_shows_every_command_as_typed(void **state) {
    (void)state;
    const Outcome page = shell("LC_ALL=C MANWIDTH=400 man --warnings -M " PREFIX "/share/man frameshave");
    assert_string_equal(page.err, "");
    const Command *command = NULL;
    for (size_t i = 0; (command = catalog_command(i)); i++) {
        assert_contains(page.out, command->example);
        const Option *option = NULL;
        for (size_t n = 0; (option = catalog_option(command, n)); n++) {
            assert_contains(page.out, format_text("--%s", option->name));
            assert_contains(page.out, option->help);
        }
    }
}

static const char *bash_offers(const char *words) {
    const Outcome outcome =
        shell("bash -c '. \"$0\"; COMP_WORDS=(frameshave \"$@\") COMP_CWORD=$#; _frameshave; "
              "echo \"${COMPREPLY[*]}\"' " PREFIX "/share/bash-completion/completions/frameshave %s",
              words);
    assert_string_equal(outcome.err, "");
    return outcome.out;
}

static void bash_completes_commands_and_their_options(void **state) {
    (void)state;
    assert_string_equal(bash_offers("pa"), "pack password patch\n");
    assert_string_equal(bash_offers("patch a"), "apply asm\n");
    assert_string_equal(bash_offers("patch apply --rev"), "--reverse\n");
    assert_string_equal(bash_offers("search demo.lua --thr"), "--threads\n");
    assert_string_equal(bash_offers("search de"), "\n"); // which leaves it to the file names
    assert_string_equal(bash_offers("'' --"), "\n");
}

// Types the text and a tab into an interactive zsh, and returns the command line as it then stands.
static const char *zsh_completes(const char *typed) {
    write_text(".zshrc", "fpath=(\"$PWD\"/" PREFIX "/share/zsh/site-functions $fpath)\n"
                         "autoload compinit && compinit -u\n"
                         "finish() { zle complete-word; print -rn -- $BUFFER >line; exit }\n"
                         "zle -N finish && bindkey '^I' finish\n");
    write_text("line", "");
    shell("ZDOTDIR=$PWD TERM=vt100 timeout 60 zsh -c 'zmodload zsh/zpty; zpty z zsh -d -i; zpty -wn z "
          "\"%s\t\"; "
          "zpty -r z'",
          typed);
    return format_text("%s", (const char *)read_bytes("line").data);
}

static void zsh_completes_commands_and_their_options(void **state) {
    (void)state;
    assert_string_equal(zsh_completes("frameshave passw"), "frameshave password ");
    assert_string_equal(zsh_completes("frameshave patch app"), "frameshave patch apply ");
    assert_string_equal(zsh_completes("frameshave patch apply --rev"), "frameshave patch apply --reverse ");
    assert_string_equal(zsh_completes("frameshave search lin"), "frameshave search line ");
}

static void uninstall_leaves_no_file_of_ours(void **state) {
    (void)state;
    assert_int_equal(shell("touch " PREFIX "/bin/other").status, 0);
    assert_int_equal(
        shell("make -C " SOURCE_DIR " uninstall DESTDIR=\"$PWD/staged here\" PREFIX=/opt/tas").status, 0);
    assert_string_equal(shell("cd " PREFIX " && find . -type f").out, "./bin/other\n");
}

// As with Debian's openmpi-bin alone: the wrapper names folders that are not there, and compiles nothing.
static void mpi_without_its_headers_does_not_stop_the_build(void **state) {
    (void)state;
    write_text("mpicc", "#!/bin/sh\ncase $1 in\n*showme:compile) echo -I/no/include ;;\n"
                        "*showme:link) echo -L/no/lib -lmpi ;;\n*showme:incdirs) echo /no/include ;;\n"
                        "*showme:libdirs) echo /no/lib ;;\n*) exit 1 ;;\nesac\n");
    const Outcome outcome = shell("chmod +x mpicc && " CMAKE_PROGRAM " -S " SOURCE_DIR
                                  " -B fresh -G Ninja -DMPI_C_COMPILER=\"$PWD/mpicc\"");
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
    assert_int_equal(shell("grep -q frameshave-mpi fresh/build.ninja").status, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_installed_program_has_its_games_and_manual),
        cmocka_unit_test(the_man_page_shows_every_command_as_typed),
        cmocka_unit_test(bash_completes_commands_and_their_options),
        cmocka_unit_test(zsh_completes_commands_and_their_options),
        cmocka_unit_test(uninstall_leaves_no_file_of_ours),
        cmocka_unit_test(mpi_without_its_headers_does_not_stop_the_build),
    };
    return cmocka_run_group_tests(tests, install, scratch_leave);
}
