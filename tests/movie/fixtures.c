#include "movie/fixtures.h"

#include <stdlib.h>
#include <string.h>

#include "base/archive.h"
#include "base/file.h"
#include "base/random.h"
#include "nes/cartridge.h"

static void save_zip(const char *path, const ArchiveMember *members, size_t count) {
    Buffer zip = {0};
    Error error;
    assert_ok(archive_build(members, count, &zip, &error) && file_write_buffer(path, &zip, &error), error);
    buffer_free(&zip);
}

void write_zip_of(const char *path, const char *const *texts) {
    Buffer contents[8];
    ArchiveMember members[8];
    size_t count = 0;
    for (; texts[0]; texts += 2, count++) {
        contents[count] = (Buffer){.data = (uint8_t *)texts[1], .size = strlen(texts[1])};
        members[count] = (ArchiveMember){texts[0], &contents[count]};
    }
    save_zip(path, members, count);
}

void zip_file(const char *path, const char *member, const char *file) {
    const Buffer contents = read_bytes(file);
    const ArchiveMember members[] = {{"readme.txt", &(Buffer){0}},
                                     {format_text("__MACOSX/._%s", path_name(member)), &(Buffer){0}},
                                     {member, &contents}};
    save_zip(path, members, COUNT_OF(members));
}

const char *zip_member(const char *path, const char *name) {
    Buffer contents = {0};
    Error error;
    char *found =
        archive_load(format_text("%s#%s", path, name), &(FileKind){.limit = 1 << 20}, &contents, &error);
    const char *text = found ? format_text("%s", buffer_text(&contents)) : NULL;
    buffer_free(&contents);
    free(found);
    return text;
}

Movie movie_from(const char *path) {
    Movie movie;
    Error error;
    assert_ok(movie_read(&movie, path, &error), error);
    return movie;
}

Movie movie_of_text(const char *path, const char *text) {
    write_text(path, text);
    return movie_from(path);
}

void assert_unreadable(const char *path, const char *reason) {
    Movie movie;
    Buffer warnings = {0};
    Error error;
    assert_false(movie_load(&movie, path, NULL, &warnings, &error) && movie_check_usable(&movie, &error));
    movie_free(&movie);
    assert_contains(error.text, path);
    assert_contains(error.text, reason);
    buffer_free(&warnings);
}

void check_inputs(const Movie *movie, const Input *expected, size_t count) {
    assert_int_equal(movie->frames, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(movie->inputs[i], expected[i]);
    }
}

static const char game[] = "reset: ldx #$FF\n txs\n"
                           " lda #0\n ldx #7\n : sta $10,x\n dex\n bpl :-\n"
                           " lda $6000\n sta $13\n"
                           " : bit $2002\n bpl :-\n : bit $2002\n bpl :-\n"
                           " lda #$80\n sta $2000\n"
                           "main: jsr wait\n"
                           " .ifdef TWICE\n jsr read\n .endif\n"
                           " jsr read\n inc $12\n"
                           " .ifdef ZAPPER\n lda $4017\n sta $20\n and #$10\n beq :+\n inc $17\n :\n .endif\n"
                           " lda $11\n asl\n adc $10\n sta $11\n"
                           " lda $10\n beq :+\n lda $15\n sta $16\n :\n"
                           " bit $10\n bvc main\n jsr wait\n jsr wait\n jmp main\n"
                           "wait: lda $14\n :\n .ifdef SPIN\n inc $15\n .endif\n cmp $14\n beq :-\n rts\n"
                           "read: ldx #1\n stx $4016\n stx $10\n dex\n stx $4016\n"
                           " : lda $4016\n lsr\n rol $10\n bcc :-\n rts\n"
                           "nmi: inc $14\n rti\n";

void write_game(const char *path, const char *options) {
    const Board board = {.mapper = 1, .prg_size = 32 << 10, .chr_size = 8 << 10, .battery = true};
    Rom rom = cartridge_assemble(board, format_text("%s\n%s", options, game));
    write_bytes(path, rom.file.data, rom.file.size);
    rom_free(&rom);
}

void write_random_fm2(const char *path, const char *header, size_t frames) {
    Buffer text = {0};
    Random random = {7};
    buffer_format(&text, FM2_HEAD "%s", header);
    for (size_t frame = 0; frame < frames; frame++) {
        buffer_append_text(&text, "|0|");
        for (int column = 0; column < 8; column++) {
            buffer_append_byte(&text, frame >= 12 && random_below(&random, 6) == 0 ? 'x' : '.');
        }
        buffer_append_text(&text, "|||\n");
    }
    write_bytes(path, text.data, text.size);
    buffer_free(&text);
}
