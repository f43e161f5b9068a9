#include "data/corpus/corpus_view.h"

#include "core/io/quoting.h"

/* The header is written as the row of this pair, so that its columns always match those of the other rows. */
static const Pair HEADER = {
    .id = "id", .document = "doc", .senses = "sense", .text = {"arg1", "arg2"}, .frames = {"frames1", "frames2"}};

static void add_field(GPtrArray *fields, const char *field)
{
    g_ptr_array_add(fields, (char *)field);
}

/* Replaces the contents of `fields` with those of `pair`, without the extra columns. */
static void set_pair_fields(GPtrArray *fields, const Corpus *corpus, const CorpusView *view, const Pair *pair)
{
    g_ptr_array_set_size(fields, 0);
    add_field(fields, pair->id);
    if (corpus->has_splits)
        add_field(fields, pair == &HEADER ? "split" : split_get_name(pair->split));
    if (corpus->has_documents)
        add_field(fields, pair->document);
    add_field(fields, pair->text[0]);
    add_field(fields, pair->text[1]);
    if (!view->omits_senses)
        add_field(fields, pair->senses);
    for (size_t side = 0; side < 2 && corpus->has_frames; side++)
        add_field(fields, pair->frames[side]);
}

void corpus_write_table(const Corpus *corpus, const CorpusView *view, FILE *output)
{
    static const CorpusView DEFAULT_VIEW = {};
    view = view ? view : &DEFAULT_VIEW;
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_autoptr(GStringChunk) extra_fields = g_string_chunk_new(1024);
    g_autoptr(GString) field = g_string_new("");

    set_pair_fields(fields, corpus, view, &HEADER);
    size_t corpus_column_count = string_list_get_count(corpus->extra_column_names);
    for (size_t i = 0; i < corpus_column_count; i++)
        add_field(fields, corpus->extra_column_names[i]);
    size_t extra_column_count = 0;
    while (view->extra_column_names && view->extra_column_names[extra_column_count])
        add_field(fields, view->extra_column_names[extra_column_count++]);
    quoting_write_tsv_row(output, (const char **)fields->pdata, fields->len);

    size_t row_count = view->pair_indices ? view->pair_count : corpus->pair_count;
    for (size_t row_index = 0; row_index < row_count; row_index++) {
        size_t pair_index = view->pair_indices ? view->pair_indices[row_index] : row_index;
        set_pair_fields(fields, corpus, view, &corpus->pairs[pair_index]);
        for (size_t i = 0; i < corpus_column_count; i++) {
            pair_append_extra_field(&corpus->pairs[pair_index], i, g_string_truncate(field, 0));
            add_field(fields, g_string_chunk_insert(extra_fields, field->str));
        }
        for (size_t i = 0; i < extra_column_count; i++) {
            view->append_extra_field(view->context, pair_index, i, g_string_truncate(field, 0));
            add_field(fields, g_string_chunk_insert(extra_fields, field->str));
        }
        quoting_write_tsv_row(output, (const char **)fields->pdata, fields->len);
        g_string_chunk_clear(extra_fields);
    }
}
