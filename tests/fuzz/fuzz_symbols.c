// The same bytes as each kind of symbol file. Whatever is read must be fit to name in an expression.
#include "fuzz.h"
#include "profile/symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const paths[] = {"a.wch", "a.nes.1F.nl", "a.mlb", "a.dbg", "a.labels"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Error error;
        Symbols symbols = {0};
        if (symbols_parse(&symbols, paths[i], data, size, &error)) {
            symbols_place(&symbols, &(Rom){.mapper = 2, .prg_size = 0x20000});
            ExprScope *scope = symbols_scope(&symbols, &error);
            assert(scope);
            expr_scope_free(scope);
        }
        symbols_free(&symbols);
    }
    return 0;
}
