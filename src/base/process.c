#include "base/process.h"

#include <stdlib.h>

void process_map_free(ProcessMap *map) {
    free(map->regions);
    buffer_free(&map->text);
    *map = (ProcessMap){0};
}
