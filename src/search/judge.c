#include "search/judge.h"

#include <string.h>

void judge_batch(const Judge *judge, void *seat, Machine *machine, Ruling *ruling) {
    ruling->machine = machine;
    memset(&ruling->goal, 0, sizeof *ruling - offsetof(Ruling, goal));
    judge->judge(seat, ruling);
    ruling->failed &= ruling->active;
    ruling->goal &= ruling->active & ~ruling->failed;
}
