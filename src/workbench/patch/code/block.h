// Replaces a block of code in place, after checking that this is safe.
#pragma once

#include "expr/type.h"
#include "workbench/patch/code/assembler.h"
#include "workbench/patch/patch.h"

enum { BLOCK_SIZE_LIMIT = 1 << 16 };

// Where a number that the code needs is to be found among the old bytes.
typedef struct {
    uint32_t offset; // from the start of the block
    ExprType type;   // of size 0 for a plain number, which is all in its AsmDefine
} OldOperand;

typedef struct {
    uint64_t address;
    int32_t bank; // or ANY_BANK
    size_t size;
    AsmSource code;
    const char *expect; // hex that the block must begin with, ?? for any byte; may be NULL
    AsmSource old;      // if it has text, the block must be what this assembles to
    AsmDefine defines[ASSEMBLY_DEFINE_LIMIT];
    OldOperand old_operands[ASSEMBLY_DEFINE_LIMIT]; // what each finds is added to its AsmDefine
    size_t define_count;
    bool force; // only warn of a cut instruction or of a way in, as for a block of data
} CodeBlock;

typedef struct {
    size_t offset;
    size_t length; // of the new code; more than the block's size if that is why it was refused
    size_t padding;
    Buffer text; // the values that were read, then old and new side by side
} BlockResult;

// Reads "0x485E20" or, with a bank, "3:$8000".
bool block_read_address(Span text, uint64_t *address, int32_t *bank, Error *error);

// Changes `file` only if all is well. The caller frees result->text in any case.
PatchVerdict block_replace(const CodeBlock *block, Buffer *file, BlockResult *result, Buffer *warnings,
                           Error *error);
