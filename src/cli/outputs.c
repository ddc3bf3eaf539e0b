#include "cli/outputs.h"

#include "base/archive.h"
#include "base/file.h"

bool call_check_output(const Call *call, const char *output, Error *error) {
    for (size_t i = 0; output && i < call->word_count + call->given_count; i++) {
        const char *other = i < call->word_count ? call->words[i] : call->given[i - call->word_count].value;
        if (other != output && !archive_check_distinct(output, other, error)) {
            return false;
        }
        if (other != output && file_same_place(other, output) && !file_exists(output)) {
            return FAIL(error, "%s is named twice; give each output its own file", output);
        }
    }
    return true;
}
