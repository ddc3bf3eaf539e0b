// The one place where frameshave-mpi differs from frameshave: it links src/cli/mpi/ in place of ranks.c.
#pragma once

#include "search/search.h"

// Sets `*cluster` to NULL in a program that runs alone.
bool ranks_join(Cluster **cluster, Error *error);
void ranks_leave(Cluster *cluster);
