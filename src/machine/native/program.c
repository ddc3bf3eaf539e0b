#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "machine/native/program_internal.h"

// Addresses in expressions have 32 bits, and the heap's must fit above the program's.
enum { FILE_LIMIT = 1 << 30, IMAGE_LIMIT = 1 << 28 };

static bool add_entry(NativeProgram *program, ProgramEntry entry, Error *error) {
    if (!entry.name || !entry.name[0]) {
        return true;
    }
    if (!memory_reserve(&program->entries, &program->capacity, program->count + 1, sizeof entry, error)) {
        return false;
    }
    program->entries[program->count++] = entry;
    return true;
}

static bool read_symbols(NativeProgram *program, Elf_Scn *section, const GElf_Shdr *header, Error *error) {
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    bool ok = true;
    for (int i = 0; ok && gelf_getsym(data, i, &symbol); i++) {
        const int type = GELF_ST_TYPE(symbol.st_info);
        if ((type == STT_FUNC || type == STT_OBJECT) && symbol.st_shndx != SHN_UNDEF && symbol.st_size > 0 &&
            symbol.st_value < program->image.end && symbol.st_size <= program->image.end - symbol.st_value) {
            ok = add_entry(program,
                           (ProgramEntry){elf_strptr(program->elf, header->sh_link, symbol.st_name),
                                          (uint32_t)symbol.st_value, (uint32_t)symbol.st_size,
                                          type == STT_FUNC ? ENTRY_FUNCTION : ENTRY_VARIABLE},
                           error);
        }
    }
    return ok;
}

static bool read_imports(NativeProgram *program, Elf_Scn *section, const GElf_Shdr *header, Error *error) {
    Elf_Data *data = elf_getdata(section, NULL);
    Elf_Scn *table = elf_getscn(program->elf, header->sh_link);
    GElf_Shdr table_header;
    GElf_Rela fix;
    bool ok = true;
    for (int i = 0; ok && gelf_getshdr(table, &table_header) && gelf_getrela(data, i, &fix); i++) {
        const uint64_t type = GELF_R_TYPE(fix.r_info);
        GElf_Sym symbol;
        if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) && fix.r_offset < program->image.end &&
            gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(fix.r_info), &symbol) &&
            GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
            ok = add_entry(program,
                           (ProgramEntry){elf_strptr(program->elf, table_header.sh_link, symbol.st_name),
                                          (uint32_t)fix.r_offset, sizeof(uint64_t), ENTRY_IMPORT},
                           error);
        }
    }
    return ok;
}

static bool read_sections(NativeProgram *program, Error *error) {
    GElf_Shdr header;
    program->stripped = true;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(program->elf, section)) && gelf_getshdr(section, &header);) {
        program->stripped &= header.sh_type != SHT_SYMTAB;
    }
    bool ok = true;
    for (Elf_Scn *section = NULL;
         ok && (section = elf_nextscn(program->elf, section)) && gelf_getshdr(section, &header);) {
        if (header.sh_type == (program->stripped ? SHT_DYNSYM : SHT_SYMTAB)) {
            ok = read_symbols(program, section, &header, error);
        } else if (header.sh_type == SHT_RELA) {
            ok = read_imports(program, section, &header, error);
        }
    }
    return ok;
}

static bool read_segments(NativeProgram *program, Error *error) {
    uint64_t first = UINT64_MAX;
    uint64_t end = 0;
    bool dynamic = false;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(program->elf, i, &segment); i++) {
        dynamic |= segment.p_type == PT_INTERP;
        if (segment.p_type == PT_LOAD) {
            first = MIN(first, segment.p_vaddr);
            end = MAX(end, segment.p_vaddr + segment.p_memsz);
        }
    }
    if (!dynamic) {
        return FAIL(error,
                    "it is linked statically, or is a library, so nothing can be loaded into it; build the "
                    "program without -static");
    }
    program->image = (NativeSpan){(uint32_t)(first / NATIVE_PAGE * NATIVE_PAGE),
                                  (uint32_t)((end + NATIVE_PAGE - 1) / NATIVE_PAGE * NATIVE_PAGE)};
    return end <= IMAGE_LIMIT ||
           FAIL(error, "its code and variables take more than %d MiB", IMAGE_LIMIT >> 20);
}

static bool check_startable(const NativeProgram *program, Error *error) {
    for (size_t i = 0; i < program->count; i++) {
        if (program->entries[i].kind == ENTRY_IMPORT &&
            strcmp(program->entries[i].name, "__libc_start_main") == 0) {
            return access(program->path, X_OK) == 0 || FAIL(error, "it may not be run; try chmod +x");
        }
    }
    return FAIL(error, "it does not start through the C library; only programs built on glibc can be run");
}

static bool read_file(NativeProgram *program, Error *error) {
    elf_version(EV_CURRENT);
    program->elf = elf_memory((char *)program->file.data, program->file.size);
    GElf_Ehdr header;
    if (!gelf_getehdr(program->elf, &header)) {
        return FAIL(error, "this is not a Linux program%s",
                    strncmp(buffer_text(&program->file), "#!", 2) == 0
                        ? " but a script; give the program that it starts"
                        : "");
    }
    if (header.e_machine != EM_X86_64 || header.e_ident[EI_CLASS] != ELFCLASS64) {
        return FAIL(error, "it is not built for x86-64");
    }
    return read_segments(program, error) && read_sections(program, error) && check_startable(program, error);
}

NativeProgram *program_open(const char *path, Error *error) {
    NativeProgram *program = memory_new(1, sizeof *program, error);
    if (!program || !(program->path = memory_format(error, "%s", path)) ||
        !file_read(path, FILE_LIMIT, &program->file, error) ||
        !(read_file(program, error) || FAIL_IN(error, "%s", path))) {
        program_close(program);
        return NULL;
    }
    return program;
}

void program_close(NativeProgram *program) {
    if (program) {
        elf_end(program->elf);
        buffer_free(&program->file);
        free(program->entries);
        free(program->path);
        free(program);
    }
}

// A large array that is never written would only make states larger.
static bool list_named_pages(const NativeProgram *program, NativeOrder *order, Error *error) {
    const uint32_t page_count = program->image.end / NATIVE_PAGE;
    bool *named = memory_new(page_count + 1, sizeof *named, error);
    for (size_t i = 0; named && i < program->count; i++) {
        const ProgramEntry *entry = &program->entries[i];
        if (entry->kind == ENTRY_VARIABLE && entry->size <= NATIVE_PAGE) {
            named[entry->address / NATIVE_PAGE] = named[(entry->address + entry->size - 1) / NATIVE_PAGE] =
                true;
        }
    }
    for (uint32_t page = 0; named && page < page_count && order->named_count < NATIVE_SPAN_LIMIT; page++) {
        const uint32_t first = page;
        while (named[page]) {
            page++;
        }
        if (page > first) {
            order->named[order->named_count++] = (NativeSpan){first * NATIVE_PAGE, page * NATIVE_PAGE};
        }
    }
    free(named);
    return named != NULL;
}

bool program_describe(const NativeProgram *program, NativeOrder *order, Error *error) {
    order->image = program->image;
    order->file_hash = XXH3_64bits(program->file.data, program->file.size);
    return (realpath(program->path, order->path) || FAIL(error, "%s: its path is too long", program->path)) &&
           list_named_pages(program, order, error);
}

bool program_is_stripped(const NativeProgram *program) {
    return program->stripped;
}

bool program_visit_variables(const NativeProgram *program, VariableVisitor *visit, void *context,
                             Error *error) {
    bool ok = program_visit_debug_variables(program, visit, context, error);
    for (const ProgramEntry *entry = program->entries; ok && entry < program->entries + program->count;
         entry++) {
        const uint32_t item_size = entry->size == 2 || entry->size == 4 ? entry->size : 1;
        ok = entry->kind != ENTRY_VARIABLE ||
             visit(context, &(ProgramVariable){entry->name, entry->address, entry->size, item_size, false},
                   error);
    }
    return ok;
}

const uint8_t *program_bytes(const NativeProgram *program, uint32_t address, uint32_t size) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(program->elf, i, &segment); i++) {
        const uint64_t at = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && at < segment.p_filesz && segment.p_offset < program->file.size &&
            at + size <= program->file.size - segment.p_offset) {
            return program->file.data + segment.p_offset + at;
        }
    }
    return NULL;
}

bool program_lacks(const NativeProgram *program, const char *function, Error *error) {
    const char *name = path_name(program->path);
    if (program->stripped) {
        return FAIL(
            error,
            "%s is stripped, and imports no function '%s'; use a build that keeps its symbols, or name a "
            "library's function that it calls, such as SDL_RenderPresent",
            name, function);
    }
    for (const ProgramEntry *entry = program->entries; entry < program->entries + program->count; entry++) {
        if (entry->kind != ENTRY_VARIABLE && text_nearest(span_of(function), &entry->name, 1)) {
            return FAIL(error, "%s has no function '%s'; did you mean '%s'?", name, function, entry->name);
        }
    }
    return FAIL(error,
                "%s has no function '%s'; `nm` lists its functions. If the compiler inlined it, build with "
                "-fno-inline",
                name, function);
}

bool program_find_function(const NativeProgram *program, const char *name, uint32_t *address, Error *error) {
    for (const ProgramEntry *entry = program->entries; entry < program->entries + program->count; entry++) {
        if (entry->kind == ENTRY_FUNCTION && strcmp(entry->name, name) == 0) {
            *address = entry->address;
            return true;
        }
    }
    return program_lacks(program, name, error);
}
