#include "cli/ranks.h"

bool ranks_join(Cluster **cluster, Error *error) {
    (void)error;
    *cluster = NULL;
    return true;
}

void ranks_leave(Cluster *cluster) {
    (void)cluster;
}
