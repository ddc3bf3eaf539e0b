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
} JournalEntry;

static_assert(sizeof(ShotPlan) == 48, "a change to ShotPlan needs a new JOURNAL_VERSION");

static bool read_entry(Journal *journal, CheckpointReader *reader, Error *error) {
    JournalEntry entry = {0};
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

bool journal_open(Journal *journal, const SearchOptions *options, uint64_t fingerprint, SearchResult *result,
                  Error *error) {
    *journal = (Journal){.name = {options->checkpoint, "moves", JOURNAL_VERSION, fingerprint},
                         .clock = {.every = options->checkpoint_every},
                         .result = result};
    const double now = system_seconds();
    checkpoint_schedule(&journal->clock, now, now);
    return !options->checkpoint ||
           (checkpoint_prepare(&journal->name, options->resume, &journal->resumed, error) &&
            (!journal->resumed || load(journal, error)));
}

void journal_close(Journal *journal) {
    buffer_free(&journal->entries);
}

static JournalEntry next_entry(const Journal *journal) {
    JournalEntry entry;
    memcpy(&entry, journal->entries.data + journal->next, sizeof entry);
    return entry;
}

bool journal_peek(const Journal *journal, uint64_t question, ShotRanking *ranking) {
    if (journal->next == journal->entries.size || next_entry(journal).question != question) {
        return false;
    }
    const uint8_t *plans = journal->entries.data + journal->next + sizeof(JournalEntry);
    for (uint64_t i = 0, count = next_entry(journal).count; i < count; i++) {
        ShotPlan plan;
        memcpy(&plan, plans + i * sizeof plan, sizeof plan);
        ranking_offer(ranking, &plan);
    }
    return true;
}

void journal_accept(Journal *journal) {
    journal->next += sizeof(JournalEntry) + next_entry(journal).count * sizeof(ShotPlan);
}

void journal_reject(Journal *journal) {
    buffer_truncate(&journal->entries, journal->next);
    error_set(&journal->result->mishap,
              "some shots in the checkpoint now play differently, so they were searched again");
}

bool journal_add(Journal *journal, uint64_t question, const ShotRanking *ranking, Error *error) {
    if (!journal->name.folder) {
        return true;
    }
    buffer_truncate(&journal->entries, journal->next);
    buffer_append(&journal->entries, &(JournalEntry){question, ranking->count}, sizeof(JournalEntry));
    buffer_append(&journal->entries, ranking->plans, ranking->count * sizeof(ShotPlan));
    journal->next = journal->entries.size;
    if (system_seconds() >= journal->clock.due) {
        journal_save(journal);
    }
    return buffer_ok(&journal->entries, error);
}

static bool write_entries(const Journal *journal, Error *error) {
    CheckpointWriter *writer =
        buffer_ok(&journal->entries, error) ? checkpoint_begin(&journal->name, error) : NULL;
    if (!writer) {
        return false;
    }
    const uint64_t size = journal->entries.size;
    checkpoint_write(writer, &size, sizeof size);
    checkpoint_write(writer, journal->entries.data, journal->entries.size);
    return checkpoint_commit(writer, error);
}

void journal_save(Journal *journal) {
    const double began = system_seconds();
    Error error;
    if (journal->name.folder && journal->entries.size > 0 && !write_entries(journal, &error)) {
        search_note_unsaved(journal->result, &error);
    }
    checkpoint_schedule(&journal->clock, began, system_seconds());
}
