// frameshave-mpi, under the real mpirun.
#include "base/file.h"
#include "search/profiles.h"
#include "support/expect.h"
#include "support/mpi.h"

#define TWO_HOSTS "unshare -Urnm " SOURCE_DIR "/tests/search/two_hosts.sh"

static void need_mpi(void) {
    mpi_require();
    write_profile("wide", "goal = 'gems == 1', width = 3000");
    if (!file_exists("alone.fm2")) {
        shell_json("frameshave search wide.lua -o alone.fm2 --json");
    }
}

static void ranks_find_the_route_of_one_process(void **state) {
    (void)state;
    need_mpi();
    const json_t *result =
        shell_json(MPIRUN " -n 3 frameshave-mpi search wide.lua -o three.fm2 --threads 1 --json");
    assert_int_equal(json_field(result, "ranks"), 3);
    assert_true(json_field(result, "bytes_sent") > json_field(result, "steps"));
    assert_same_inputs("alone.fm2", "three.fm2");
}

static void ranks_find_their_own_way_as_one_process_does(void **state) {
    (void)state;
    mpi_require();
    write_profile("auto", "strategy = false, goal = 'gems == 2', level = 'gems'");
    shell_json("frameshave search auto.lua -o auto.fm2 --json");
    shell_json(MPIRUN
               " -n 2 frameshave-mpi search auto.lua -o auto-two.fm2 --threads 1 --checkpoint auto --json");
    assert_same_inputs("auto.fm2", "auto-two.fm2");
}

static void ranks_with_different_profiles_refuse_to_search(void **state) {
    (void)state;
    need_mpi();
    write_profile("other", "goal = 'gems == 2', width = 3000");
    assert_says(
        2, "do not all have the same",
        MPIRUN
        " -n 1 frameshave-mpi search wide.lua -o no.fm2 : -n 1 frameshave-mpi search other.lua -o no.fm2");
    assert_false(file_exists("no.fm2"));
    assert_says(2, "Use frameshave for all other commands", "frameshave-mpi play demo.nes");
}

static void a_search_over_tcp_outlives_a_lost_rank(void **state) {
    (void)state;
    need_mpi();
    if (shell("PATH=$PATH:/usr/sbin:/sbin unshare -Urnm ip link add name a type veth peer name b").status !=
        0) {
        print_message("this user cannot make network namespaces\n");
        skip();
    }
    const char *saving = "wide.lua --threads 1 --checkpoint saved";
    // On one lane the search is far from its end when the rank is killed.
    assert_int_not_equal(
        shell(TWO_HOSTS " saved/frames.checkpoint %s --lanes 1 --checkpoint-every 0.05s -o lost.fm2", saving)
            .status,
        0);
    assert_false(file_exists("lost.fm2"));
    assert_string_not_equal(read_bytes("rank0.net").data, read_bytes("rank1.net").data);

    shell_json(TWO_HOSTS " - %s --resume -o two.fm2 --json", saving);
    assert_same_inputs("alone.fm2", "two.fm2");
    const Outcome alone = shell("frameshave search %s --resume -o one.fm2", saving);
    assert_string_equal(alone.err, "");
    assert_same_inputs("alone.fm2", "one.fm2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_find_the_route_of_one_process),
        cmocka_unit_test(ranks_find_their_own_way_as_one_process_does),
        cmocka_unit_test(ranks_with_different_profiles_refuse_to_search),
        cmocka_unit_test(a_search_over_tcp_outlives_a_lost_rank),
    };
    return RUN_TESTS(tests);
}
