// The rules of the tests' game, apart from SDL, so that a test can also solve it by brute force.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FIRST_X = 2, PIT_FIRST = 9, PIT_LAST = 11, LAST_X = 23, GEM_COUNT = 2, JUMP_SPEED = 2 };

// They are taken in this order.
static const int gem_places[GEM_COUNT] = {21, 4};

typedef struct {
    int16_t x;
    struct {
        int8_t height;
        int8_t speed;
    } jump;
    bool fallen;
} Hero;

static inline void hero_move(Hero *hero, int way, bool jumps) {
    if (hero->fallen) {
        return;
    }
    hero->x = (int16_t)(hero->x + (hero->x + way >= 0 && hero->x + way <= LAST_X ? way : 0));
    hero->jump.speed = (int8_t)(hero->jump.height > 0 ? hero->jump.speed - 1 : jumps ? JUMP_SPEED : 0);
    hero->jump.height = (int8_t)(hero->jump.height + hero->jump.speed);
    hero->fallen = hero->jump.height == 0 && hero->x >= PIT_FIRST && hero->x <= PIT_LAST;
}
