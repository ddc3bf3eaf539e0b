#include "search/moves/journal.h"

#include <assert.h>
#include <string.h>

#include "base/system.h"

// Version 1 differs only in its fingerprint.
enum { JOURNAL_VERSION = 2 };

// Its plans follow it. The file holds the size of all entries, and then the entries.
typedef struct {
    uint64_t question;
    uint64_t count;
} Entry;

static_assert(sizeof(ShotPlan) == 48, "a change to ShotPlan needs a new JOURNAL_VERSION");

static bool read_entry(Journal *journal, CheckpointReader *reader, Error *error) {
    Entry entry = {0};
    bool ok = checkpoint_read(reader, &entry, sizeof entry, error);
    buffer_append(&journal->entries, &entry, sizeof entry);
    for (uint64_t i = 0; ok && i < entry.count; i++) {
        ShotPlan plan = {0};
        ok = checkpoint_read(reader, &plan, sizeof plan, error) &&
             checkpoint_expect(reader, plan.count >= 1 && plan.count <= LOOKAHEAD_LIMIT, error);
        buffer_append(&journal->entries, &plan, sizeof plan);
    }
    return ok && buffer_ok(&journal->entries, error);
}

static bool load(Journal *journal, Error *error) {
    CheckpointReader *reader = checkpoint_open(&journal->name, error);
    if (!reader) {
        return false;
    }
    uint64_t size = 0;
    bool ok = checkpoint_read(reader, &size, sizeof size, error);
    while (ok && journal->entries.size < size) {
        ok = read_entry(journal, reader, error);
    }
    checkpoint_close(reader);
    return ok;
}

bool journal_open(Journal *journal, const SearchOptions *options, uint64_t fingerprint, Error *error) {
    *journal = (Journal){.name = {options->checkpoint, "moves", JOURNAL_VERSION, fingerprint},
                         .clock = {.every = options->checkpoint_every}};
    const double now = system_seconds();
    checkpoint_schedule(&journal->clock, now, now);
    return !options->checkpoint ||
           (checkpoint_prepare(&journal->name, options->resume, &journal->resumed, error) &&
            (!journal->resumed || load(journal, error)));
}

void journal_close(Journal *journal) {
    buffer_free(&journal->entries);
}

bool journal_recall(Journal *journal, uint64_t question, ShotRanking *ranking) {
    if (journal->next == journal->entries.size) {
        return false;
    }
    Entry entry;
    memcpy(&entry, journal->entries.data + journal->next, sizeof entry);
    if (entry.question != question) {
        return false;
    }
    journal->next += sizeof entry;
    for (uint64_t i = 0; i < entry.count; i++, journal->next += sizeof(ShotPlan)) {
        ShotPlan plan;
        memcpy(&plan, journal->entries.data + journal->next, sizeof plan);
        ranking_offer(ranking, &plan);
    }
    return true;
}

bool journal_add(Journal *journal, uint64_t question, const ShotRanking *ranking, Error *error) {
    if (!journal->name.folder) {
        return true;
    }
    buffer_truncate(&journal->entries, journal->next);
    buffer_append(&journal->entries, &(Entry){question, ranking->count}, sizeof(Entry));
    buffer_append(&journal->entries, ranking->plans, ranking->count * sizeof(ShotPlan));
    journal->next = journal->entries.size;
    return buffer_ok(&journal->entries, error) &&
           (system_seconds() < journal->clock.due || journal_save(journal, error));
}

bool journal_save(Journal *journal, Error *error) {
    if (!journal->name.folder || journal->entries.size == 0) {
        return true;
    }
    const double began = system_seconds();
    CheckpointWriter *writer = checkpoint_begin(&journal->name, error);
    if (!writer) {
        return false;
    }
    const uint64_t size = journal->entries.size;
    checkpoint_write(writer, &size, sizeof size);
    checkpoint_write(writer, journal->entries.data, journal->entries.size);
    const bool ok = checkpoint_commit(writer, error);
    checkpoint_schedule(&journal->clock, began, system_seconds());
    return ok;
}
