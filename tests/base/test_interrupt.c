// A signal leaves no half-written file, scratch folder or child behind.
#include <signal.h>

#include "support/support.h"

// `stop SIGNAL FILES COMMAND...` signals the command once the files are there, and prints how it ended.
// Scratch folders go in out/. A shell ignores Ctrl-C for a job in the background, which env takes back.
static const char helpers[] =
    "frameshave demo --files . >/dev/null; rm -rf out; mkdir out; export TMPDIR=$PWD/out\n"
    "await() { until ls $1 >/dev/null 2>&1; do kill -0 $! || exit; sleep 0.01; done; }\n"
    "stop() { s=$1 f=$2; shift 2; env --default-signal \"$@\" & await \"$f\"; kill -$s $!; wait $!; echo $?; "
    "}\n";

static void assert_leaves(const char *line, const char *printed) {
    assert_string_equal(shell("%s%s; ls -A out", helpers, line).out, printed);
}

static void each_signal_takes_the_unfinished_files_along(void **state) {
    (void)state;
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        assert_leaves(
            format_text("echo old >out/x.csv; stop %d 'out/x.csv.*' frameshave play demo.nes --frames "
                        "2000000000 --gif out/x.gif --watch-out out/x.csv; cat out/x.csv",
                        signals[i]),
            format_text("%d\nold\nx.csv\n", 128 + signals[i]));
    }
}

static void a_scan_that_waits_saves_nothing(void **state) {
    (void)state;
    assert_leaves(
        "stop INT 'out/*.part' frameshave scan --state out/a.scan --pattern 'DE AD 01 02 03 04 05 06' "
        "-- sleep 20 2>err; kill $(grep -o '[0-9]*$' err | head -n 1)",
        "130\n");
}

static void a_child_and_its_folder_go_too(void **state) {
    (void)state;
    write_text("slow", "#!/bin/sh\nmkdir -p $HOME/a/b; ln -s $PWD $HOME/a/link; echo $$ >id; mv id child\n"
                       "exec sleep 20\n");
    assert_leaves("chmod +x slow; stop TERM child frameshave verify demo.nes demo.fm2 --fceux ./slow;"
                  "kill -0 $(cat child) || ls demo.nes",
                  "143\ndemo.nes\n");
}

static void an_ignored_hang_up_stays_ignored(void **state) {
    (void)state;
    assert_leaves("nohup frameshave play demo.nes --frames 2000000000 --watch-out out/x & await 'out/x.*';"
                  "kill -HUP $!; sleep 0.1; kill $!; wait $!; echo $?",
                  "143\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_signal_takes_the_unfinished_files_along),
        cmocka_unit_test(a_scan_that_waits_saves_nothing),
        cmocka_unit_test(a_child_and_its_folder_go_too),
        cmocka_unit_test(an_ignored_hang_up_stays_ignored),
    };
    return RUN_TESTS(tests);
}
