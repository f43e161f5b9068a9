/* Fuzzes the .npy parser. */
#include "core/io/npy.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(NumberTable) table = {};
    Error err;
    if (npy_has_signature((const char *)data, size) &&
        fuzz_check_status(npy_parse("f.npy", (const char *)data, size, &table, &err), &err))
        g_assert(table.row_count * table.column_count > 0 && table.row_count * table.column_count < size);
    return 0;
}
