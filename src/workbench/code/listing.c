#include "workbench/code/listing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "workbench/code/idioms.h"
#include "workbench/code/labels.h"

enum { BYTES_A_LINE = 16, SHORTEST_FILL = 32, LONGEST_FILL = 0x8000, STATEMENT_WIDTH = 27 };

typedef struct {
    const CodeMap *map;
    const CodeNames *names;
    bool *labelled; // for each offset
    Buffer *text;
} Listing;

// What the operand or pointer at `offset` names, if a label there would have just that value.
static int32_t labelled_target(const CodeMap *map, uint32_t offset, uint16_t *operand) {
    const uint8_t *bytes = map->prg + offset;
    const bool is_code = map->marks[offset] & MARK_OPCODE;
    *operand = (uint16_t)(is_code ? instruction_operand(bytes, banks_address(&map->banks, offset))
                                  : bytes_little(bytes, 2));
    const int32_t target = map->targets[offset];
    const bool is_register =
        is_code && opcodes[bytes[0]].mode == MODE_ABSOLUTE && idiom_writes_to_mapper(bytes);
    return target != NOT_IN_ROM && !is_register && banks_address(&map->banks, (uint32_t)target) == *operand
               ? target
               : NOT_IN_ROM;
}

static const Symbol *symbol_starting_at(const Listing *listing, uint32_t offset) {
    const Symbol *symbol = code_names_symbol(listing->names, 0, (int32_t)offset);
    return symbol && symbol->rom_offset == offset ? symbol : NULL;
}

static bool begin_listing(Listing *listing, Error *error) {
    const CodeMap *map = listing->map;
    listing->labelled = memory_new(map->size, sizeof *listing->labelled, error);
    for (uint32_t offset = 0; listing->labelled && offset < map->size; offset++) {
        uint16_t operand = 0;
        const int32_t target = map->marks[offset] & (MARK_OPCODE | MARK_POINTER)
                                   ? labelled_target(map, offset, &operand)
                                   : NOT_IN_ROM;
        if (target != NOT_IN_ROM) {
            listing->labelled[target] = true;
        }
        const Symbol *symbol = symbol_starting_at(listing, offset);
        listing->labelled[offset] |= (symbol && symbol->name[0] != '\0') || (map->marks[offset] & MARK_ENTRY);
    }
    return listing->labelled != NULL;
}

static bool end_listing(Listing *listing, Error *error) {
    free(listing->labelled);
    return buffer_ok(listing->text, error);
}

// Whatever the text holds, it stays a comment.
static void write_comment(Buffer *text, const char *comment) {
    Lines lines = {.rest = span_of(comment)};
    for (Span line; lines_next(&lines, &line);) {
        buffer_append_text(text, "; ");
        for (size_t i = 0; i < line.length; i++) {
            const uint8_t byte = (uint8_t)line.start[i];
            buffer_append_byte(text, byte < ' ' || byte == 0xFF ? ' ' : byte);
        }
        buffer_append_byte(text, '\n');
    }
}

// The labels of a line of `length` bytes. Code may jump into the middle of an instruction.
static void write_labels(const Listing *listing, uint32_t offset, uint32_t length) {
    for (uint32_t i = 0; i < length; i++) {
        const Symbol *symbol = symbol_starting_at(listing, offset + i);
        if (symbol) {
            write_comment(listing->text, symbol->comment);
        }
        if (listing->labelled[offset + i]) {
            buffer_format(listing->text, i == 0 ? "%s:\n" : "%s = * + %u\n",
                          label_in_rom(listing->names, offset + i).text, i);
        }
    }
}

// Writes "$01,$02" or "01 02", and returns the end of the text.
static char *spell_bytes(char *out, const uint8_t *bytes, size_t count, bool as_source) {
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < count; i++) {
        if (i > 0) {
            *out++ = as_source ? ',' : ' ';
        }
        if (as_source) {
            *out++ = '$';
        }
        *out++ = digits[bytes[i] >> 4];
        *out++ = digits[bytes[i] & 15];
    }
    *out = '\0';
    return out;
}

// One statement for the first of `size` bytes. Returns how many it stands for.
static size_t data_statement(const uint8_t *bytes, size_t size, InstructionText *statement) {
    size_t run = 1;
    while (run < MIN(size, LONGEST_FILL) && bytes[run] == bytes[0]) {
        run++;
    }
    if (run >= SHORTEST_FILL) {
        snprintf(statement->text, sizeof statement->text, ".res %zu, $%02X", run, bytes[0]);
        return run;
    }
    const size_t count = MIN(size, BYTES_A_LINE);
    static const char directive[] = ".byte ";
    memcpy(statement->text, directive, sizeof directive);
    spell_bytes(statement->text + sizeof directive - 1, bytes, count, true);
    return count;
}

static void write_line(const Listing *listing, uint32_t offset, const char *statement, const char *note) {
    buffer_format(listing->text, "    %-*s ; %04X%s%s\n", STATEMENT_WIDTH, statement,
                  banks_address(&listing->map->banks, offset), note[0] != '\0' ? "  " : "", note);
}

static CodeName operand_label(const Listing *listing, uint32_t offset) {
    uint16_t operand = 0;
    const int32_t target = labelled_target(listing->map, offset, &operand);
    return target != NOT_IN_ROM ? label_in_rom(listing->names, (uint32_t)target)
                                : label_in_ram(listing->names, operand);
}

static uint32_t write_instruction(const Listing *listing, uint32_t offset) {
    const uint8_t *bytes = listing->map->prg + offset;
    const Opcode *opcode = &opcodes[bytes[0]];
    const uint32_t length = mode_length(opcode->mode);
    const uint16_t pc = banks_address(&listing->map->banks, offset);
    const CodeName label = opcode->mode >= MODE_RELATIVE ? operand_label(listing, offset) : (CodeName){""};
    InstructionText statement = instruction_text(bytes, pc, label.text[0] != '\0' ? label.text : NULL);
    char note[sizeof statement.text + 16];
    char *end = spell_bytes(note, bytes, length, false);
    // An assembler may pick another encoding of an unofficial opcode, and cannot branch round the end of
    // memory.
    if (!opcode->official || (opcode->mode == MODE_RELATIVE && pc + 2 + (int8_t)bytes[1] >= ADDRESS_END)) {
        end = note + snprintf(note, sizeof note, "%s", statement.text);
        data_statement(bytes, length, &statement);
    }
    if (listing->map->marks[offset] & MARK_GUESSED) {
        snprintf(end, sizeof note - (size_t)(end - note), "  ?");
    }
    write_labels(listing, offset, length);
    write_line(listing, offset, statement.text, note);
    buffer_append_text(listing->text, idiom_ends_routine(bytes) ? "\n" : "");
    return length;
}

static uint32_t write_pointer(const Listing *listing, uint32_t offset) {
    static const char *const vectors[] = {"irq", "reset", "nmi"};
    const CodeMap *map = listing->map;
    const CodeName label = operand_label(listing, offset);
    char statement[sizeof label.text + 8];
    if (label.text[0] != '\0') {
        snprintf(statement, sizeof statement, ".addr %s", label.text);
    } else {
        snprintf(statement, sizeof statement, ".addr $%02X%02X", map->prg[offset + 1], map->prg[offset]);
    }
    const uint32_t from_end = (map->banks.size - 1 - offset % map->banks.size) / 2;
    write_labels(listing, offset, 2);
    write_line(listing, offset, statement, from_end < COUNT_OF(vectors) ? vectors[from_end] : "");
    return 2;
}

// Up to the next label, or to where what is known about the bytes changes.
static uint32_t write_data(const Listing *listing, uint32_t start, uint32_t limit) {
    const uint8_t *marks = listing->map->marks;
    const uint8_t kind = marks[start] & MARK_DATA;
    uint32_t end = start + 1;
    while (end < limit && (marks[end] & (MARK_OPCODE | MARK_POINTER | MARK_DATA)) == kind &&
           !listing->labelled[end] && !symbol_starting_at(listing, end)) {
        end++;
    }
    write_labels(listing, start, 1);
    for (uint32_t offset = start; offset < end;) {
        InstructionText statement;
        const size_t count = data_statement(listing->map->prg + offset, end - offset, &statement);
        write_line(listing, offset, statement.text, kind ? "data" : "");
        offset += (uint32_t)count;
    }
    return end - start;
}

static void write_lines(const Listing *listing, uint32_t offset, uint32_t end) {
    const uint8_t *marks = listing->map->marks;
    while (offset < end) {
        if (marks[offset] & MARK_OPCODE) {
            offset += write_instruction(listing, offset);
        } else if (marks[offset] & MARK_POINTER) {
            offset += write_pointer(listing, offset);
        } else {
            offset += write_data(listing, offset, end);
        }
    }
}

static void write_plain(Buffer *text, const char *title, const uint8_t *bytes, size_t size) {
    if (size > 0) {
        buffer_format(text, "\n; %s\n", title);
    }
    for (size_t at = 0; at < size;) {
        InstructionText statement;
        at += data_statement(bytes + at, size - at, &statement);
        buffer_format(text, "    %s\n", statement.text);
    }
}

// They come first, so that ca65 knows which of them are in the zero page.
static void write_variables(const Listing *listing) {
    for (uint32_t address = 0; address < ROM_START; address++) {
        const Symbol *symbol = code_names_symbol(listing->names, address, NOT_IN_ROM);
        if (symbol && symbol->address == address && symbol->name[0] != '\0') {
            write_comment(listing->text, symbol->comment);
            buffer_format(listing->text, "%s = $%0*X\n", label_of_symbol(listing->names, symbol).text,
                          address < 0x100 ? 2 : 4, address);
        }
    }
}

static void write_bank(const Listing *listing, uint32_t bank) {
    const Banks *banks = &listing->map->banks;
    const Rom *rom = listing->map->log->rom;
    const uint32_t start = bank * banks->size;
    buffer_format(listing->text, "\n; Bank %u, %s, at $%tX in the file\n    .org $%04X\n", bank,
                  bank >= banks->first_fixed ? "fixed" : "switchable", rom->prg - rom->file.data + start,
                  banks->origins[bank]);
    write_lines(listing, start, start + banks->size);
    buffer_format(listing->text, "    .assert * = $%04X, error, \"bank %u has changed in size\"\n",
                  banks->origins[bank] + banks->size, bank);
}

bool listing_write(const CodeMap *map, const CodeNames *names, Buffer *text, Error *error) {
    Listing listing = {map, names, .text = text};
    if (!begin_listing(&listing, error)) {
        return false;
    }
    const Rom *rom = map->log->rom;
    const size_t prg_end = (size_t)(rom->prg - rom->file.data) + rom->prg_size;
    write_comment(text, rom->name);
    buffer_append_text(text, "; To build it: cl65 -t none -o GAME.nes THIS.s\n\n"
                             "; This lifts the size limit of the linker's `none` target.\n"
                             ".export __STACKSIZE__ = $FFFF\n\n");
    write_variables(&listing);
    write_plain(text, rom->trainer ? "Header and trainer" : "Header", rom->file.data,
                prg_end - rom->prg_size);
    for (uint32_t bank = 0; bank < map->banks.count; bank++) {
        write_bank(&listing, bank);
    }
    write_plain(text, "CHR", rom->chr, rom->chr_size);
    write_plain(text, "After the end of the ROM", rom->file.data + prg_end + rom->chr_size,
                rom->file.size - prg_end - rom->chr_size);
    return end_listing(&listing, error);
}

bool listing_write_part(const CodeMap *map, const CodeNames *names, uint32_t first, uint32_t last,
                        Buffer *text, Error *error) {
    Listing listing = {map, names, .text = text};
    if (!begin_listing(&listing, error)) {
        return false;
    }
    while ((map->marks[first] & MARK_CODE) == MARK_OPERAND) {
        first--;
    }
    write_lines(&listing, first, last + 1);
    return end_listing(&listing, error);
}
