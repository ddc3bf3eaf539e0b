// A small SDL game for the tests. A hero walks along a ledge, jumps a pit, and takes two gems.
// An argument gives it a bad habit, which shows when the hero reaches x = 5.
#include <SDL.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

#include "native/game/rules.h"

#define NAMED __attribute__((noinline, used))

typedef struct Gem {
    struct Gem *next;
    int x;
} Gem;

Hero hero = {.x = FIRST_X};
int gems;
Gem *left;
uint8_t pad; // Left, Right and Jump, for a profile that sets variables in place of keys
uint32_t luck;
uint32_t elapsed;
uint8_t distant[1 << 18]; // not written until the pit is passed

static const char *habit = "";
static SDL_Renderer *renderer;

static bool has_habit(const char *name) {
    return strcmp(habit, name) == 0;
}

static int idle(void *unused) {
    (void)unused;
    return 0;
}

static NAMED int save_file(const char *path) {
    FILE *file = fopen(path, "w");
    return file && fprintf(file, "%d gems", gems) > 0 && fclose(file) == 0;
}

static void misbehave(void) {
    if (has_habit("crash")) {
        *(volatile int *)left->next->next = 1; // NOLINT(clang-analyzer-core.NullDereference)
    } else if (has_habit("quit")) {
        exit(3);
    } else if (has_habit("write")) {
        save_file("kept.txt");
        remove("also-kept.txt");
    }
    while (has_habit("wait")) {
        SDL_Delay(10);
    }
    for (volatile bool hangs = has_habit("hang"); hangs;) {
    }
}

static NAMED void blow_wind(void) {
    if (has_habit("wind") && hero.x == LAST_X - 3) {
        hero.x++;
    }
}

static NAMED void draw(void) {
    SDL_SetRenderDrawColor(renderer, 0, 0, 255, 255);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawColor(renderer, 255, 255, 0, 255);
    SDL_RenderDrawPoint(renderer, hero.x, hero.jump.height);
    SDL_RenderPresent(renderer);
}

// The arrows come from the keyboard's state, and the jump from an event.
static NAMED void play_frame(void) {
    bool jumps = pad & 4;
    for (SDL_Event event; SDL_PollEvent(&event);) {
        jumps |= event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_SPACE;
    }
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    hero_move(&hero, (keys[SDL_SCANCODE_RIGHT] || pad & 2) - (keys[SDL_SCANCODE_LEFT] || pad & 1), jumps);
    if (left && hero.x == left->x && hero.jump.height == 0) {
        Gem *taken = left;
        left = left->next;
        free(taken);
        gems++;
    }
    if (hero.x > PIT_LAST) {
        distant[sizeof distant / 2] = (uint8_t)hero.x;
    }
    if (has_habit("counter")) {
        luck = (uint32_t)__builtin_ia32_rdtsc();
    }
    if (hero.x == 5) {
        misbehave();
    }
}

int main(int count, char **arguments) {
    habit = count > 1 ? arguments[1] : "";
    SDL_Init(SDL_INIT_EVERYTHING);
    renderer = SDL_CreateRenderer(SDL_CreateWindow("gems", 0, 0, LAST_X + 1, 8, 0), -1, 0);
    if (has_habit("thread")) {
        SDL_CreateThread(idle, "idle", NULL);
    }
    for (int i = GEM_COUNT; i-- > 0;) {
        Gem *gem = malloc(sizeof *gem);
        *gem = (Gem){left, gem_places[i]};
        left = gem;
    }
    luck = (uint32_t)time(NULL) + (uint32_t)getpid();
    for (const uint32_t began = SDL_GetTicks();; elapsed = SDL_GetTicks() - began) {
        play_frame();
        blow_wind();
        draw();
        SDL_Delay(20);
    }
}
