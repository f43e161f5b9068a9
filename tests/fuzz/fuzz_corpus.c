/* Fuzzes every corpus format, since the reader is selected by content. The input after a form feed serves as both
   PDTB 3.0 raw text and a GUM split list. An accepted corpus must be unchanged by writing and rereading it. */
#include <stdlib.h>
#include <string.h>

#include "data/corpus/corpus_source.h"
#include "data/corpus/corpus_summary.h"
#include "data/corpus/corpus_view.h"
#include "fuzz/fuzz.h"

static void check_text(const char *text)
{
    g_assert(g_utf8_validate(text, -1, nullptr) && !strpbrk(text, "\t\r\n"));
}

static void check_round_trip(const Corpus *corpus)
{
    char *table;
    size_t size;
    FILE *stream = open_memstream(&table, &size);
    corpus_write_table(corpus, nullptr, stream);
    fclose(stream);
    CorpusSource source = {
        .path = fuzz_write_file("round_trip.tsv", table, size), .is_unlabelled = true, .is_untokenised = true};
    free(table);
    g_autoptr(Corpus) reloaded = nullptr;
    Error err;
    if (!fuzz_check_status(corpus_read(&source, &reloaded, &err), &err)) {
        g_assert(strstr(err.message, "limit")); /* tokenisation can make a text exceed a size limit */
        return;
    }
    g_assert(reloaded->pair_count == corpus->pair_count);
    for (size_t i = 0; i < 2 * corpus->pair_count; i++)
        g_assert(strcmp(reloaded->pairs[i / 2].text[i % 2], corpus->pairs[i / 2].text[i % 2]) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *form_feed = memchr(data, '\f', size);
    size_t corpus_size = form_feed ? (size_t)(form_feed - data) : size,
           auxiliary_size = form_feed ? size - corpus_size - 1 : 0;
    fuzz_write_file("raw/02/wsj_0201", data + size - auxiliary_size, auxiliary_size);
    fuzz_write_file("splits.md", data + size - auxiliary_size, auxiliary_size);
    CorpusSource source = {.path = fuzz_write_file("gold/02/wsj_0201", data, corpus_size),
                           .is_unlabelled = size % 4 == 0};
    g_autoptr(Corpus) corpus = nullptr;
    Error err;
    if (!fuzz_check_status(corpus_read(&source, &corpus, &err), &err))
        return 0;
    for (const Pair *pair = corpus->pairs; pair < corpus->pairs + corpus->pair_count; pair++) {
        const char *texts[] = {pair->id,      pair->document,  pair->senses,   pair->text[0],
                               pair->text[1], pair->frames[0], pair->frames[1]};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            check_text(texts[i]);
        g_assert(*pair->text[0] && *pair->text[1]);
    }
    g_autoptr(GString) summary = g_string_new("");
    corpus_append_summary(corpus, summary);
    if (!source.is_unlabelled)
        check_round_trip(corpus);
    return 0;
}
