#include "machine/nes/compiler/compiler.h"

#include "base/memory.h"
#include "base/system.h"
#include "machine/nes/compiler/emit.h"
#include "machine/nes/pages.h"

enum {
    PAGE_ALIGNMENT = 0x1000,
    BLOCK_BYTES = 12 << 20,
    STUB_BYTES = 4 << 20, // code that is seldom run lies apart, after the blocks
    MOST_VERSIONS = 0x8000,
    MOST_LINKS = 0x40000,
    MOST_VERSIONS_AN_ADDRESS = 32,
    MOST_BLOCKS_IN_A_ROW = 16,
    JUMP_SIZE = 5,
};

typedef struct {
    uintptr_t bank;
    uint32_t code;  // offset; 0 if the interpreter has to run its first instruction
    uint32_t entry; // offset of a check of the bank that leads there, or 0
    uint16_t next;  // for the same address
    Context context;
} Version;

// Its pages cost nothing until they are used.
typedef struct {
    Compiler compiler;
    uint32_t threshold;
    Assembler blocks;
    Assembler stubs;
    uint8_t *first_block;
    uint32_t version_count;
    uint32_t link_count;
    uint32_t exit_stubs[BLOCK_EXITS]; // of the block being written
    Block block;
    Allocator allocator;
    Encoding encodings[1 << ENCODING_BITS];
    uint16_t first_versions[ADDRESSES];
    Version versions[MOST_VERSIONS];
    Link links[MOST_LINKS];
    _Alignas(PAGE_ALIGNMENT) uint8_t padding[PAGE_ALIGNMENT - sizeof(HostTables) % PAGE_ALIGNMENT];
    HostTables tables;
    uint8_t code[BLOCK_BYTES + STUB_BYTES];
} CodeCache;

static uint32_t offset_of(const CodeCache *cache, const uint8_t *at) {
    return (uint32_t)(at - cache->code);
}

static void start_over(CodeCache *cache) {
    cache->blocks.at = cache->first_block;
    cache->stubs.at = cache->code + BLOCK_BYTES;
    cache->version_count = cache->link_count = 1;
}

Compiler *compiler_new(const CompilerTarget *target, const Batch *batch, uint32_t threshold) {
    CodeCache *cache = pages_new(sizeof *cache, &(Error){0});
    if (!cache || !pages_allow_code(cache->code, sizeof cache->code)) {
        pages_free(cache, sizeof *cache);
        return NULL;
    }
    cache->threshold = threshold;
    cache->compiler.links = cache->links;
    cache->compiler.entries = cache->tables.entries;
    cache->blocks = cache->stubs = (Assembler){cache->code, cache->encodings};
    host_prepare(&cache->compiler.host, target, batch, &cache->blocks);
    cache->first_block = cache->blocks.at;
    cache->allocator.host = &cache->compiler.host;
    cache->allocator.block = &cache->block;
    cache->allocator.assembler = &cache->blocks;
    start_over(cache);
    return &cache->compiler;
}

void compiler_free(Compiler *compiler) {
    pages_free(compiler, sizeof(CodeCache));
}

static bool has_room(const CodeCache *cache) {
    return offset_of(cache, cache->blocks.at) < BLOCK_BYTES - MOST_BLOCK_BYTES &&
           offset_of(cache, cache->stubs.at) < sizeof cache->code - MOST_BLOCK_BYTES &&
           cache->version_count < MOST_VERSIONS && cache->link_count < MOST_LINKS - BLOCK_EXITS;
}

// If the cache is full, it forgets all code and returns false.
static bool make_room(CodeCache *cache) {
    if (has_room(cache)) {
        return true;
    }
    memset(cache->first_versions, 0, sizeof cache->first_versions);
    memset(cache->tables.entries, 0, sizeof cache->tables.entries);
    start_over(cache);
    return false;
}

// `crowded` is set if the address may have no more versions.
static Version *find_version(CodeCache *cache, uint32_t pc, uintptr_t bank, Context context, bool *crowded) {
    uint32_t count = 0;
    for (uint32_t at = cache->first_versions[pc]; at != 0; at = cache->versions[at].next, count++) {
        Version *version = &cache->versions[at];
        if (version->bank == bank && memcmp(&version->context, &context, sizeof context) == 0) {
            return version;
        }
    }
    *crowded = count >= MOST_VERSIONS_AN_ADDRESS;
    return NULL;
}

typedef struct {
    CodeCache *cache;
    const MemoryView *view;
    bool runs_on; // into the block that is written next
    uint32_t written;
} Writing;

static void write_exit(void *context, uint32_t number, ZydisMnemonic jump) {
    Writing *writing = context;
    CodeCache *cache = writing->cache;
    const Exit exit = cache->block.exits[number];
    bool crowded = false;
    const Version *version = exit.links ? find_version(cache, exit.pc, translate_bank(writing->view, exit.pc),
                                                       exit.context, &crowded)
                                        : NULL;
    if (version && version->code != 0) {
        x86_jump(&cache->blocks, jump, cache->code + version->code);
        return;
    }
    if (cache->exit_stubs[number] != 0) {
        x86_jump(&cache->blocks, jump, cache->code + cache->exit_stubs[number]);
        return;
    }
    writing->runs_on = jump == ZYDIS_MNEMONIC_JMP && cache->block.runs_on && !version && !crowded;
    cache->exit_stubs[number] = offset_of(cache, cache->stubs.at);
    cache->links[cache->link_count] =
        (Link){exit, 0, offset_of(cache, x86_jump(&cache->blocks, jump, cache->stubs.at))};
    X86(&cache->stubs, MOV, x86_dword(RAX), x86_number(INT32_MAX));
    memcpy(cache->stubs.at - sizeof cache->link_count, &cache->link_count, sizeof cache->link_count);
    x86_jump(&cache->stubs, ZYDIS_MNEMONIC_JMP, cache->compiler.host.leave);
    cache->link_count++;
}

static Version *add_version(CodeCache *cache, const MemoryView *view, uint32_t pc, Context context) {
    Version *version = &cache->versions[cache->version_count];
    *version =
        (Version){.bank = translate_bank(view, pc), .next = cache->first_versions[pc], .context = context};
    cache->first_versions[pc] = (uint16_t)cache->version_count++;
    return version;
}

// Also compiles the blocks that it runs on into, each in place of the jump to it.
static Version *compile(CodeCache *cache, const MemoryView *view, uint32_t pc, Context context) {
    Version *first = NULL;
    Writing writing = {cache, view, true, 0};
    for (; writing.runs_on && writing.written < MOST_BLOCKS_IN_A_ROW && has_room(cache); writing.written++) {
        Version *version = add_version(cache, view, pc, context);
        first = first ? first : version;
        if (!translate(&cache->block, &cache->compiler.profile, view, pc, context)) {
            break;
        }
        cache->blocks.at -= version == first ? 0 : JUMP_SIZE;
        version->code = offset_of(cache, cache->blocks.at);
        memset(cache->exit_stubs, 0, sizeof cache->exit_stubs);
        writing.runs_on = false;
        emit_block(&cache->allocator, write_exit, &writing);
        pc = cache->links[cache->link_count - 1].exit.pc;
        context = cache->links[cache->link_count - 1].exit.context;
    }
    return first;
}

// With another bank, it leaves as an address with no entry does.
static uint32_t write_bank_check(CodeCache *cache, Assembler *assembler, const MemoryView *view,
                                 uint32_t pc) {
    const uint32_t start = offset_of(cache, assembler->at);
    const uint32_t window = pc / PRG_PAGE;
    const Host *host = &cache->compiler.host;
    if (window != 0) {
        X86(assembler, CMP,
            view->pages[window] ? host_field(host, 4, FIELD_PAGES, window * sizeof(void *))
                                : host_field(host, 4, FIELD_RAM_ROWS, window * sizeof(uint32_t)),
            x86_number((int32_t)translate_bank(view, pc)));
        x86_jump(assembler, ZYDIS_MNEMONIC_JNZ, cache->code);
    }
    return start;
}

bool compiler_find(Compiler *compiler, const MemoryView *view, uint32_t pc) {
    CodeCache *cache = (CodeCache *)compiler;
    const uintptr_t bank = translate_bank(view, pc);
    bool crowded = false;
    Version *version = bank ? find_version(cache, pc, bank, (Context){0}, &crowded) : NULL;
    uint8_t *heat = &compiler->profile.heat[pc];
    if (!version && bank && !crowded && ++*heat >= cache->threshold) {
        *heat = (uint8_t)(cache->threshold / 2 + 1);
        make_room(cache);
        const uint32_t entry = write_bank_check(cache, &cache->blocks, view, pc);
        version = compile(cache, view, pc, (Context){0});
        if (version) {
            version->entry = entry;
        }
    }
    if (!version || version->code == 0) {
        return false;
    }
    if (version->entry == 0) {
        if (!make_room(cache)) {
            return false;
        }
        version->entry = write_bank_check(cache, &cache->blocks, view, pc);
        x86_jump(&cache->blocks, ZYDIS_MNEMONIC_JMP, cache->code + version->code);
    }
    cache->tables.entries[pc] = version->entry;
    return true;
}

void compiler_follow(Compiler *compiler, const MemoryView *view, Link *link) {
    CodeCache *cache = (CodeCache *)compiler;
    const Exit exit = link->exit;
    bool crowded = false;
    const Version *version =
        find_version(cache, exit.pc, translate_bank(view, exit.pc), exit.context, &crowded);
    if (!version && !crowded) {
        if (++link->heat < cache->threshold / 2 || !make_room(cache)) {
            return;
        }
        version = compile(cache, view, exit.pc, exit.context);
    }
    if (version && version->code != 0) {
        x86_aim(cache->code + link->jump_end, cache->code + version->code);
    }
    link->exit.links = false;
}
