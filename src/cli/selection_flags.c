#include "cli/selection_flags.h"

#include <string.h>

void selection_flags_clear(SelectionFlags *flags)
{
    char *strings[] = {flags->corpus, flags->relation, flags->model, flags->vectors,   flags->framenet,
                       flags->frames, flags->pairs,    flags->trees, flags->dictionary};
    char **lists[] = {flags->job_ids, flags->features, flags->set_arguments, flags->data_overrides};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
}

GOptionEntry *selection_flags_build_entries(SelectionFlags *flags, const GOptionEntry *command_entries)
{
    const GOptionEntry shared_entries[] = {
        UTF8_OPTION("corpus", &flags->corpus, "use the models that were trained on this entry of corpora:", "NAME"),
        STRING_OPTION("relation", &flags->relation, "use only this relation", "NAME"),
        STRING_OPTION("model", &flags->model, "use only this model; MODEL:KEY=VALUE,... also filters by settings",
                      "MODEL"),
        REPEATED_OPTION("job", &flags->job_ids, "use this job instead of the best on dev; repeatable", "ID"),
        FLAG_OPTION("mean", &flags->mean, "average over the seeds of the selected configuration"),
        STRING_OPTION("vectors", &flags->vectors, "current path of the word vectors", "FILE"),
        STRING_OPTION("framenet", &flags->framenet, "current path of the FrameNet release", "DIR"),
        STRING_OPTION("frames", &flags->frames, "SEMAFOR or open-sesame output for the input pairs", "FILE"),
        STRING_OPTION("trees", &flags->trees, "KNP, CaboCha or GiNZA trees for the input pairs", "FILE"),
        STRING_OPTION("dictionary", &flags->dictionary, "current path of the MeCab dictionary", "DIR"),
        REPEATED_OPTION("features", &flags->features, "external feature matrix for the input pairs", "NAME=FILE"),
        REPEATED_OPTION("set", &flags->set_arguments, "override a key under data:, such as types=all", "KEY=VALUE"),
    };
    GArray *entries = g_array_new(true, false, sizeof(GOptionEntry));
    for (const GOptionEntry *entry = command_entries; entry && entry->long_name; entry++)
        g_array_append_vals(entries, entry, 1);
    g_array_append_vals(entries, shared_entries, G_N_ELEMENTS(shared_entries));
    return (GOptionEntry *)g_array_free(entries, false);
}

/* Adds nothing if `value` is nullptr. */
static void add_override(GStrvBuilder *overrides, const char *prefix, const char *value)
{
    g_autofree char *override = value ? g_strconcat(prefix, value, nullptr) : nullptr;
    if (override)
        g_strv_builder_add(overrides, override);
}

DiscosweepChoice selection_flags_build_choice(SelectionFlags *flags)
{
    static constexpr char OPTIONAL_PREFIX[] = "data.";
    g_autoptr(GStrvBuilder) overrides = g_strv_builder_new();
    add_override(overrides, "corpus=", flags->corpus);
    add_override(overrides, "pairs=", flags->pairs);
    add_override(overrides, "vectors=", flags->vectors);
    add_override(overrides, "framenet=", flags->framenet);
    add_override(overrides, "frames=", flags->frames);
    add_override(overrides, "trees=", flags->trees);
    add_override(overrides, "dictionary=", flags->dictionary);
    for (char **features = flags->features; features && *features; features++)
        add_override(overrides, "features:", *features);
    for (char **argument = flags->set_arguments; argument && *argument; argument++)
        g_strv_builder_add(overrides,
                           *argument + (g_str_has_prefix(*argument, OPTIONAL_PREFIX) ? strlen(OPTIONAL_PREFIX) : 0));
    flags->data_overrides = g_strv_builder_end(overrides);
    return (DiscosweepChoice){.relation = flags->relation,
                              .model = flags->model,
                              .jobs = (const char *const *)flags->job_ids,
                              .mean = flags->mean,
                              .data = (const char *const *)flags->data_overrides};
}
