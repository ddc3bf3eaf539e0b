// Checks a lossy key. Near a route, it makes states that the key would merge, plays each such pair on with
// the same inputs, and names a byte that is the cause if they come apart.
//
// It does not look into the search, so its answer is the same for any threads, lanes and ranks, and after a
// resume.
#pragma once

#include "search/task.h"

enum { KEY_AUDIT_ROW_LIMIT = 4 };

typedef struct {
    uint32_t pairs;  // merged by the key, though not the same
    uint32_t parted; // of those, the ones that came apart
    uint32_t rows[KEY_AUDIT_ROW_LIMIT];
    uint32_t row_count;
} KeyAudit;

// `all_roles` is the key that loses nothing. The effort follows the size of the search.
bool key_audit(WorkerPool *pool, const SearchProblem *problem, const uint8_t *all_roles,
               const SearchResult *result, KeyAudit *audit, Error *error);

// Says what the audit found and what to do about it. It must have found something.
void key_audit_describe(const SearchTask *task, const KeyAudit *audit, Buffer *text);
