#include "core/schema/corpus_description.h"

#include "core/schema/hdf5_paths.h"

/* Without `corpora:`, a program may have its own settings named corpus and test_on. This field is 1 where it cannot. */
constexpr char HAS_CORPORA_FIELD[] = "has_corpora";
constexpr char TARGETS_FIELD[] = "test_on";

#define RECORD_OFFSET(member) offsetof(CorpusDescription, member)
static const RecordColumn COLUMNS[] = {CORPUS_DESCRIPTION_COLUMNS(RECORD_COLUMN){}};
const RecordSchema CORPUS_DESCRIPTION_SCHEMA = {sizeof(CorpusDescription), COLUMNS,
                                                offsetof(CorpusDescription, other_fields)};

CorpusDescription *corpus_descriptions_find(const GPtrArray *descriptions, const char *name)
{
    for (size_t i = 0; i < descriptions->len; i++)
        if (g_str_equal(((CorpusDescription *)descriptions->pdata[i])->name, name))
            return descriptions->pdata[i];
    return nullptr;
}

void corpus_descriptions_put(GPtrArray *descriptions, const CorpusDescription *description)
{
    CorpusDescription *copy = corpus_description_copy(description);
    g_ptr_array_remove(descriptions, corpus_descriptions_find(descriptions, copy->name));
    g_ptr_array_add(descriptions, copy);
}

const char *corpus_get_examples_prefix(const char *corpus)
{
    return string_intern_printf(PATH_EXAMPLES "/%s%s", corpus, *corpus ? "/" : "");
}

const char *corpus_get_transfer_split_name(const char *target)
{
    return string_intern_printf("test_%s", target);
}

const char *corpus_get_overlap_table_name(const char *target)
{
    return string_intern_printf("overlap_%s", target);
}

const char *corpus_format_test_set(const char *relation, const char *corpus, const char *test_corpus)
{
    if (!g_str_equal(corpus, test_corpus))
        return string_intern_printf("%s: %s to %s", relation, corpus, test_corpus);
    return *corpus ? string_intern_printf("%s: %s", relation, corpus) : relation;
}

static bool has_corpora(const JobSpec *spec)
{
    return row_find_integer(spec->fields, HAS_CORPORA_FIELD, 0) != 0;
}

const char *job_spec_get_corpus(const JobSpec *spec)
{
    return has_corpora(spec) ? row_find_string(spec->fields, CORPUS_SETTING, "") : "";
}

void job_spec_set_corpus(JobSpec *spec, const char *corpus)
{
    if (!*corpus)
        return;
    row_set_string(spec->fields, CORPUS_SETTING, corpus);
    row_set_integer(spec->fields, HAS_CORPORA_FIELD, 1);
}

StringList job_spec_get_targets(const JobSpec *spec)
{
    static const char *const NO_TARGETS[] = {nullptr};
    const char *text = has_corpora(spec) ? row_find_string(spec->fields, TARGETS_FIELD, "") : "";
    return *text ? string_list_split(text, " ") : NO_TARGETS;
}

void job_spec_set_targets(JobSpec *spec, StringList targets)
{
    if (string_list_get_count(targets))
        row_set_string(spec->fields, TARGETS_FIELD, string_list_join(targets, " "));
}

bool job_spec_has_all_targets(const JobSpec *spec, const JobSpec *other)
{
    StringList targets = job_spec_get_targets(spec);
    for (StringList target = job_spec_get_targets(other); *target; target++)
        if (!string_list_contains(targets, *target))
            return false;
    return true;
}

bool job_spec_is_corpus_field(const JobSpec *spec, const char *name)
{
    return string_list_contains(STRING_LIST(CORPUS_SETTING, HAS_CORPORA_FIELD, TARGETS_FIELD), name) &&
           has_corpora(spec);
}
