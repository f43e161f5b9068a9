/* Fuzzes the miner, with the input as Japanese text, as English text, and as a table of connectives. */
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "workflows/mining/miner.h"

static void mine_pairs(MiningOptions options)
{
    char *table = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&table, &size);
    Error err;
    fuzz_check_status(miner_extract_pairs(&options, stream, &err), &err);
    fclose(stream);
    g_assert(g_utf8_validate_len(table, size, nullptr));
    free(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_write_file("text", data, size);
    mine_pairs((MiningOptions){path, .language = LANGUAGE_JAPANESE, .mines_clauses = true, .output_split = SPLIT_NONE});
    mine_pairs((MiningOptions){path, .language = LANGUAGE_ENGLISH, .mines_clauses = true, .output_split = SPLIT_NONE});
    mine_pairs(
        (MiningOptions){path, path, .language = LANGUAGE_ENGLISH, .mines_clauses = true, .output_split = SPLIT_NONE});
    return 0;
}
