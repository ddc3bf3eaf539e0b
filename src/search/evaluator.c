#include "search/evaluator.h"

#include <string.h>

void evaluate_batch(const Evaluator *evaluator, void *instance, Machine *machine, Evaluation *evaluation) {
    evaluation->machine = machine;
    memset(&evaluation->goal, 0, sizeof *evaluation - offsetof(Evaluation, goal));
    if (evaluator) {
        evaluator->evaluate(instance, evaluation);
    }
    evaluation->failed &= evaluation->active;
    evaluation->goal &= evaluation->active & ~evaluation->failed;
}
