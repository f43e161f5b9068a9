#include "results/store/input_check.h"

#include <inttypes.h>
#include <string.h>

/* Returns how a corpus has changed, as a clause with its leading punctuation, or "" for another input. */
static char *describe_corpus_change(const InputRecord *old_input, const InputRecord *new_input)
{
    if (old_input->pair_count != new_input->pair_count)
        return g_strdup_printf(": %" PRId64 " pairs instead of %" PRId64, new_input->pair_count, old_input->pair_count);
    GString *text = g_string_new(nullptr);
    for (StringList entry = new_input->column_hashes; entry && *entry; entry++)
        if (!string_list_contains(old_input->column_hashes, *entry))
            g_string_append_printf(text, "%s%.*s", text->len ? ", " : ": different ", (int)strcspn(*entry, "="),
                                   *entry);
    return g_string_free(text, false);
}

/* Returns whether `inputs` were recorded by version 0.1.0, which did not have the corpus option doc_column. */
static bool are_from_first_release(const GPtrArray *inputs)
{
    const InputRecord *pairs = input_records_find(inputs, INPUT_DATA, "pairs");
    return pairs && !row_find_string(pairs->options, "doc_column", nullptr);
}

/* Returns a sentence, with its leading punctuation, on how version 0.1.0 misread inputs such as `key`, or "". */
static const char *describe_reader_fixes(InputKey key)
{
    if (key.kind == INPUT_VECTORS)
        return ". If the file is unchanged, the results are out of date because version 0.1.0 misread binary vectors "
               "after a word with a space";
    if (key.kind == INPUT_DATA && strcmp(key.name, "pairs") == 0)
        return ". If the corpus is unchanged, the results are out of date because version 0.1.0 ignored columns such "
               "as "
               "sense2, relation and doc_id, ignored senses without their class, and shifted some PDTB 3.0 offsets; "
               "see CHANGELOG.md";
    return "";
}

/* Returns " of the corpus \"NAME\"", or "" if `input` has no named corpus. */
static const char *describe_corpus(const InputRecord *input)
{
    return *input->corpus ? string_intern_printf(" of the corpus \"%s\"", input->corpus) : "";
}

static Status set_changed_input_error(const InputRecord *old_input, const char *results_name, bool has_reader_changed,
                                      const InputRecord *new_input, const char *source_name, Error *err)
{
    if (new_input->key.kind == INPUT_REVISION)
        return INPUT_ERROR(err,
                           "%s: its jobs use revision %" PRIu64 " of \"%s\", but %s uses revision %" PRIu64
                           ", which gives different results; keep them in separate files",
                           results_name, content_id_to_hash(old_input->hash), new_input->key.name, source_name,
                           content_id_to_hash(new_input->hash));
    g_autofree char *change = describe_corpus_change(old_input, new_input);
    return INPUT_ERROR(err,
                       "%s: the input \"%s\"%s %s %s (%s) has changed since these results were trained%s; restore the "
                       "input, or choose another output file%s",
                       results_name, input_key_format_text(new_input->key), describe_corpus(new_input),
                       *new_input->corpus ? "in" : "of", source_name, new_input->path, change,
                       has_reader_changed && !*new_input->corpus ? describe_reader_fixes(new_input->key) : "");
}

/* Copies `replacement` into `input`, keeping the options that only `input` has. */
static void overwrite_input(InputRecord *input, const InputRecord *replacement)
{
    Row *options = input->options;
    row_set_fields(options, replacement->options);
    *input = *replacement;
    input->options = options;
}

Status input_check_merge_records(GPtrArray *inputs, const char *results_name, const GPtrArray *new_inputs,
                                 const char *source_name, bool allow_renewal, Error *err)
{
    bool has_reader_changed = are_from_first_release(inputs) != are_from_first_release(new_inputs);
    for (size_t i = 0; i < new_inputs->len; i++) {
        const InputRecord *new_input = new_inputs->pdata[i];
        InputRecord *old_input =
            input_records_find_in_corpus(inputs, new_input->corpus, new_input->key.kind, new_input->key.name);
        if (!old_input) {
            g_ptr_array_add(inputs, input_record_copy(new_input));
            continue;
        }
        if (!content_id_is_equal(old_input->hash, new_input->hash)) {
            if (!allow_renewal || !new_input->is_renewable)
                return set_changed_input_error(old_input, results_name, has_reader_changed, new_input, source_name,
                                               err);
            log_notice("%s%s has changed (%s), so its jobs are stale and will run again; the old results remain in %s, "
                       "unplanned.",
                       input_key_format_text(new_input->key), describe_corpus(new_input), new_input->path,
                       results_name);
        }
        overwrite_input(old_input, new_input);
    }
    return STATUS_OK;
}
