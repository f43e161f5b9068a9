#include "results/evaluation/summary_packages.h"

#include <string.h>

#include "core/schema/dependency.h"
#include "core/schema/hdf5_paths.h"

/* Adds a row for each new version of a package in `text`, the PACKAGES_COLUMN of a job of `model`. */
static void add_versions(Rows *versions, GHashTable *seen_keys, const char *model, const char *text)
{
    g_auto(GStrv) packages = g_strsplit(text, " ", -1);
    for (char **package = packages; *package; package++) {
        char *separator = strstr(*package, "==");
        if (!separator || !g_hash_table_add(seen_keys, g_strconcat(model, "\n", *package, nullptr)))
            continue;
        *separator = '\0';
        Row *row = rows_add_row(versions);
        row_set_string(row, "model", model);
        row_set_string(row, "package", *package);
        row_set_string(row, "version", separator + strlen("=="));
    }
}

void summary_packages_add_table(ArrayMap *tables, const EvaluationInput *input)
{
    g_autoptr(GHashTable) planned_ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < input->plan->len; i++)
        g_hash_table_add(planned_ids, ((PlanEntry *)input->plan->pdata[i])->spec.id.text);
    g_autoptr(GHashTable) seen_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GPtrArray) versions = rows_new();
    for (size_t i = 0; i < input->jobs->len; i++) {
        const JobSpec *spec = &((const JobResult *)input->jobs->pdata[i])->spec;
        const char *text = row_find_string(spec->fields, PACKAGES_COLUMN, "");
        if (*text && g_hash_table_contains(planned_ids, spec->id.text) &&
            g_hash_table_add(seen_keys, g_strconcat(spec->model, " ", text, nullptr)))
            add_versions(versions, seen_keys, spec->model, text);
    }
    array_map_put_rows(tables, PATH_SUMMARY "/packages", versions);
}
