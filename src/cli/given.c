#include "cli/given.h"

const Option *call_first_given(const Call *call, const Option *table) {
    while (table->name && !call_flag(call, table->name)) {
        table++;
    }
    return table->name ? table : NULL;
}
