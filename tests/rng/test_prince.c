// Prince of Persia: every vector, through the program, and the events that are built of those parts.
#include "support/expect.h"

#define RNG(command) "frameshave rng " command " prince-of-persia "

static void assert_state(const json_t *result, const json_t *row, const char *column) {
    assert_int_equal(json_field(result, "state"), vector_number(row, column));
}

static void steps_jumps_and_draws(void **state) {
    (void)state;
    VECTORS_EACH("rng/vectors/pop-step.tsv", row) {
        assert_state(shell_json(RNG("step") "%s --json", vector_text(row, "state")), row, "next");
        assert_state(shell_json(RNG("step") "%s --count -1 --json", vector_text(row, "state")), row, "prev");
    }
    VECTORS_EACH("rng/vectors/pop-jump.tsv", row) {
        const char *from = vector_text(row, "state");
        assert_state(shell_json(RNG("step") "%s --count %s --json", from, vector_text(row, "steps")), row,
                     "state_after");
        assert_int_equal(
            json_field(shell_json(RNG("distance") "%s %s --json", from, vector_text(row, "state_after")),
                       "steps"),
            (uint32_t)vector_number(row, "steps"));
    }
    VECTORS_EACH("rng/vectors/pop-draw.tsv", row) {
        const json_t *result = shell_json(RNG("draw") "%s --max %s --count 8 --json",
                                          vector_text(row, "state"), vector_text(row, "max"));
        assert_columns(result, row, COLUMNS("values"));
        assert_state(result, row, "state_after");
    }
}

static void check_event(const char *event, const json_t *row, const char *const *keys,
                        const char *const *results) {
    const char *line = format_text(RNG("event") "--json %s %s", event, vector_text(row, "state"));
    for (; *keys; keys++) {
        line = format_text("%s %s=%s", line, *keys, vector_text(row, *keys));
    }
    const json_t *result = shell_json("%s", line);
    assert_columns(result, row, results);
    assert_state(result, row, "state_after");
}

static void events(void **state) {
    (void)state;
    VECTORS_EACH("rng/vectors/pop-copyprot.tsv", row) {
        check_event("copy-protection", row, COLUMNS("version"),
                    COLUMNS("slot", "entry", "letters", "entries", "draws"));
    }
    VECTORS_EACH("rng/vectors/pop-loose.tsv", row) {
        check_event("loose-tile", row, COLUMNS("last_sound", "digital", "shakes"),
                    COLUMNS("sounds", "last_after", "draws"));
    }
    VECTORS_EACH("rng/vectors/pop-guard.tsv", row) {
        check_event("guard", row, COLUMNS("version", "skill", "check"), COLUMNS("threshold", "roll", "acts"));
    }
    VECTORS_EACH("rng/vectors/pop-guard-frame.tsv", row) {
        check_event("guard-frame", row,
                    COLUMNS("version", "skill", "distance", "kid_frame", "guard_frame", "just_blocked",
                            "refractory", "kid_strike"),
                    COLUMNS("actions", "draws"));
    }
    VECTORS_EACH("rng/vectors/pop-cutscene.tsv", row) {
        check_event("cutscene", row, COLUMNS("cutscene"), COLUMNS("entries", "draws"));
    }
    VECTORS_EACH("rng/vectors/pop-scenery.tsv", row) {
        check_event(vector_text(row, "kind"), row,
                    COLUMNS(vector_number(row, "frames") > 0 ? "frames" : NULL), COLUMNS("values", "draws"));
    }
}

// A room with one object must draw as that object does alone.
static void rooms_agree_with_their_objects(void **state) {
    (void)state;
    VECTORS_EACH("rng/vectors/pop-scenery.tsv", row) {
        const char *kind = vector_text(row, "kind");
        const char *key = kind[0] == 'c' ? "ceiling=true" : format_text("objects=%s", kind);
        assert_state(shell_json(RNG("event") "room %s %s frames=%s --json", vector_text(row, "state"), key,
                                vector_text(row, "frames")),
                     row, "state_after");
    }
    assert_says(0, "31 frames, 0 draws, state 0x00000005", RNG("run") "--state 5 room frames=30");
    // The frame of a room change has the old room's torches, then the new room's entry draws.
    assert_says(0, "37 frames, 65 draws",
                RNG("run") "--state 5 room torches=2 frames=30 room potions=1 frames=5");
}

static const char *sounding_frames(const char *events) {
    return shell(RNG("run") "--state 0 %s | awk '/unused/ { printf \"%%s \", $2 }'", events).out;
}

static void loose_tiles_sound_on_their_frames(void **state) {
    (void)state;
    assert_string_equal(sounding_frames("step-on-tile wait frames=20"), "1 2 4 7 ");
    assert_string_equal(sounding_frames("step-on-tile wait frames=2 room frames=9"), "1 2 4 7 ");
    assert_string_equal(sounding_frames("shake-tiles tiles=2 wait frames=20"), "1 1 2 2 3 3 4 4 ");
    // The delays are 6, 7, 6, 5, 7 and 5, and the room is entered on frame 1.
    assert_string_equal(sounding_frames("room ceiling=1 frames=30"),
                        "7 7 8 8 8 8 9 9 9 9 9 9 10 10 10 10 11 11 11 11 12 12 13 13 14 14 15 15 16 16 ");
}

static void guards_keep_their_counters(void **state) {
    (void)state;
    assert_says(0, "skill=4 hit_points=5", RNG("run") "--state 0 meet-guard level=5 room=12");
    assert_says(0, "skill=2 hit_points=3", RNG("run") "--state 0 meet-guard level=3");
    assert_says(2, "no guard starts in that room", RNG("run") "--state 0 meet-guard level=5 room=1");
    // A counter drops before the decision, so one of 15 holds him for 14 frames.
    assert_says(0, "20 frames, 6 draws",
                RNG("run") "--state 0 version=1.0 skill=1 prince-attacks fight distance=30 frames=20");
    assert_says(0, "20 frames, 20 draws",
                RNG("run") "--state 0 version=1.0 skill=0 prince-attacks fight distance=30 frames=20");
    assert_says(0, "30 frames, 11 draws",
                RNG("run") "--state 0 version=1.4 skill=1 guard-hurt fight distance=20 frames=30");
    assert_says(0, "0 draws",
                RNG("run") "--state 0 version=1.4 skill=1 fight distance=35 frames=9 fight distance=11");
}

static void cutscenes_and_the_manual(void **state) {
    (void)state;
    assert_says(0, "26 frames, 65 draws", RNG("run") "--state 0 stars frames=26");
    assert_says(0, "72 frames, 181 draws",
                RNG("run") "--state 0 stars frames=5 stars frames=9 stars frames=58");
    assert_says(0, "10 frames, 32 draws", RNG("run") "--state 0 cutscene cutscene=1-2 frames=10");
    assert_says(0, "3 frames, 9 draws", RNG("run") "--state 0 cutscene counts=3,2,4");
    assert_says(0, "room=4 tile=17 page=4 line=1 word=2",
                RNG("run") "--state 0xA170F641 start-up version=1.0");
    assert_null(json_object_get(shell_json(RNG("event") "start-up 0 version=1.4 --json"), "page"));
}

static void timer(void **state) {
    (void)state;
    VECTORS_EACH("rng/vectors/pop-timer.tsv", row) {
        assert_columns(
            shell_json("frameshave timer prince-of-persia --frames %s --json", vector_text(row, "frames")),
            row, COLUMNS("minutes", "ticks", "hall_of_fame"));
        assert_columns(shell_json("frameshave timer prince-of-persia %s:%s --json",
                                  vector_text(row, "minutes"), vector_text(row, "ticks")),
                       row, COLUMNS("frames"));
    }
    assert_says(0, "timer 0:719, hall of fame 0:00, expired",
                "frameshave timer prince-of-persia --frames 50000");
    assert_says(0, "8628 frames",
                "frameshave timer prince-of-persia --frames 8700 --less dead=70 --less restart=2");
    assert_says(0, "run 2 is 1 frames (0:00.08) faster than run 1, and takes place 1",
                "frameshave timer prince-of-persia 48:719 49:1");
    assert_says(0, "run 7 is 0 frames (0:00.00) slower than run 1, and misses",
                "frameshave timer prince-of-persia 1:1 1:1 1:1 1:1 1:1 1:1 1:1");
    const json_t *shown = shell_json("frameshave timer prince-of-persia --shown 47:59 --json");
    assert_int_equal(json_field(json_object_get(shown, "first"), "frames"), 8628);
    assert_int_equal(json_field(json_object_get(shown, "last"), "frames"), 8639);
    assert_says(0, "while the prince is dead", "frameshave timer prince-of-persia");
    assert_says(2, "never reads 48:720", "frameshave timer prince-of-persia 48:720");
    assert_says(2, "never shows 60:00", "frameshave timer prince-of-persia --shown 60:00");
    assert_says(2, "the kinds are cutscene, dead",
                "frameshave timer prince-of-persia --frames 9 --less paused=1");
    assert_says(2, "out of range", "frameshave timer prince-of-persia --frames -1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_jumps_and_draws),
        cmocka_unit_test(events),
        cmocka_unit_test(rooms_agree_with_their_objects),
        cmocka_unit_test(loose_tiles_sound_on_their_frames),
        cmocka_unit_test(guards_keep_their_counters),
        cmocka_unit_test(cutscenes_and_the_manual),
        cmocka_unit_test(timer),
    };
    return RUN_TESTS(tests);
}
