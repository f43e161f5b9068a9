#include "core/schema/model_declaration.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/hash.h"
#include "core/schema/corpus_description.h"

constexpr size_t IMPORTED_JOB_FIELD_COUNT = 6; /* id, relation, folds, fold_seed, fold, seed; then any corpus */

static const char *const KIND_NAMES[] = {
    [DECLARATION_FEATURES] = "features",
    [DECLARATION_ENCODER] = "encoder",
    [DECLARATION_PREDICTIONS] = "predictions",
    [DECLARATION_PROGRAM] = "program",
    [DECLARATION_DETERMINISTIC_PROGRAM] = "deterministic_program",
    [DECLARATION_TRANSFORMER] = "transformer",
};

const char *declaration_kind_get_name(DeclarationKind kind)
{
    return KIND_NAMES[kind];
}

static Value encode_kind(const void *member)
{
    return value_from_string(declaration_kind_get_name(*(const DeclarationKind *)member));
}

static bool decode_kind(Value value, void *member)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KIND_NAMES); i++) {
        if (g_str_equal(value.string, KIND_NAMES[i])) {
            *(DeclarationKind *)member = (DeclarationKind)i;
            return true;
        }
    }
    return false;
}

/* Appends a JobSpec to `jobs` for each line of `text`. Returns false at a malformed line. */
static bool parse_imported_jobs(const char *text, const char *model, GPtrArray *jobs)
{
    g_autofree char *copy = g_strdup(text);
    for (char *remainder = copy, *line; (line = strsep(&remainder, "\n")) && *line;) {
        g_auto(GStrv) fields = g_strsplit(line, "\t", -1);
        size_t field_count = g_strv_length(fields);
        if (field_count != IMPORTED_JOB_FIELD_COUNT && field_count != IMPORTED_JOB_FIELD_COUNT + 1)
            return false;
        JobSpec *job = job_spec_new();
        g_ptr_array_add(jobs, job);
        job->id = job_id_from_string(fields[0]);
        job->relation = string_intern(fields[1]);
        job->model = model;
        if (field_count > IMPORTED_JOB_FIELD_COUNT)
            job_spec_set_corpus(job, fields[IMPORTED_JOB_FIELD_COUNT]);
        int64_t *integers[] = {&job->fold_count, &job->fold_seed, &job->fold_index, &job->seed};
        for (size_t i = 0; i < G_N_ELEMENTS(integers); i++)
            if (!g_ascii_string_to_signed(fields[2 + i], 10, 0, INT64_MAX, integers[i], nullptr))
                return false;
    }
    return true;
}

static Value encode_imported_jobs(const void *member)
{
    return ColumnString_codec.encode(&((const ImportedJobList *)member)->text);
}

static bool decode_imported_jobs(Value value, void *member)
{
    g_autoptr(GPtrArray) jobs = job_spec_array_new();
    *(ImportedJobList *)member = (ImportedJobList){value.string};
    return parse_imported_jobs(value.string, "", jobs);
}

const ColumnCodec DeclarationKind_codec = {VALUE_STRING, "a kind of model", encode_kind, decode_kind};
const ColumnCodec ImportedJobList_codec = {VALUE_STRING, "a list of jobs", encode_imported_jobs, decode_imported_jobs};

#define RECORD_OFFSET(member) offsetof(ModelDeclaration, member)
static const RecordColumn COLUMNS[] = {MODEL_DECLARATION_COLUMNS(RECORD_COLUMN){}};
const RecordSchema MODEL_DECLARATION_SCHEMA = {sizeof(ModelDeclaration), COLUMNS,
                                               offsetof(ModelDeclaration, other_fields)};

ModelDeclaration *model_declarations_find(const GPtrArray *declarations, const char *name)
{
    for (size_t i = 0; i < declarations->len; i++)
        if (g_str_equal(((ModelDeclaration *)declarations->pdata[i])->name, name))
            return declarations->pdata[i];
    return nullptr;
}

void model_declarations_put(GPtrArray *declarations, const ModelDeclaration *declaration)
{
    ModelDeclaration *copy = model_declaration_copy(declaration);
    g_ptr_array_remove(declarations, model_declarations_find(declarations, copy->name));
    g_ptr_array_add(declarations, copy);
}

GPtrArray *model_declaration_get_imported_jobs(const ModelDeclaration *declaration)
{
    GPtrArray *jobs = job_spec_array_new();
    parse_imported_jobs(declaration->imported_jobs.text, declaration->name, jobs); /* validated when it was decoded */
    return jobs;
}

static int compare_by_relation_fold_and_seed(const void *pointer_a, const void *pointer_b)
{
    const JobSpec *a = *(const JobSpec *const *)pointer_a, *b = *(const JobSpec *const *)pointer_b;
    int64_t differences[] = {strcmp(job_spec_get_corpus(a), job_spec_get_corpus(b)),
                             strcmp(a->relation, b->relation),
                             a->fold_count - b->fold_count,
                             a->fold_seed - b->fold_seed,
                             a->fold_index - b->fold_index,
                             a->seed - b->seed};
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

uint64_t model_declaration_set_imported_jobs(ModelDeclaration *declaration, GPtrArray *jobs)
{
    g_ptr_array_sort(jobs, compare_by_relation_fold_and_seed);
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t i = 0; i < jobs->len; i++) {
        const JobSpec *job = jobs->pdata[i];
        const char *corpus = job_spec_get_corpus(job);
        g_string_append_printf(text, "%s\t%s\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "%s%s\n", job->id.text,
                               job->relation, job->fold_count, job->fold_seed, job->fold_index, job->seed,
                               *corpus ? "\t" : "", corpus);
    }
    declaration->kind = DECLARATION_PREDICTIONS;
    declaration->is_imported = true;
    declaration->imported_jobs.text = string_intern(text->str);
    return hash_add_string(0, text->str);
}
