#include "search/judge.h"

#include <string.h>

void judge_batch(const Judge *judge, void *seat, Machine *machine, Verdict *verdict) {
    verdict->machine = machine;
    memset(&verdict->goal, 0, sizeof *verdict - offsetof(Verdict, goal));
    judge->judge(seat, verdict);
    verdict->failed &= verdict->active;
    verdict->goal &= verdict->active & ~verdict->failed;
}
