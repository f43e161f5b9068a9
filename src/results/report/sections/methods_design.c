/* The sentences of the methods paragraph that name the corpora, the models and their hyperparameters. */
#include <string.h>

#include "core/schema/hdf5_paths.h"
#include "results/report/sections/citations.h"
#include "results/report/sections/report_context.h"

/* A paragraph with more selected configurations is unreadable, and the table `systems` has them all. */
constexpr size_t MAX_LISTED_CONFIGURATION_COUNT = 24;

static void end_sentence(GString *text)
{
    if (!g_str_has_suffix(text->str, "."))
        g_string_append_c(text, '.');
}

/* Returns "NAME (DETAILS)" for the corpus of the pairs `input`, or "" if it has neither a name nor a path. Interned. */
static const char *describe_corpus(const ReportContext *context, const InputRecord *input)
{
    g_autofree char *file_name = *input->path ? g_path_get_basename(input->path) : g_strdup("");
    const CorpusDescription *description = corpus_descriptions_find(context->sweep->corpora, input->corpus);
    const char *name = *input->corpus ? display_names_get_text(context->display_names, input->corpus) : file_name;
    const char *citation = citations_identify_corpus(input->path);
    if (citation && g_str_has_prefix(citation, string_intern_printf("%s; ", name))) /* the title is not repeated */
        citation += strlen(name) + strlen("; ");
    StringList details = citation ? string_list_append(nullptr, citation) : nullptr;
    if (description && *description->conventions)
        details = string_list_append(details, description->conventions);
    return details ? string_intern_printf("%s (%s)", name, string_list_join(details, "; ")) : string_intern(name);
}

void section_append_corpora(GString *text, const ReportContext *context)
{
    StringList corpora = nullptr;
    for (size_t i = 0; i < context->sweep->inputs->len; i++) {
        const InputRecord *input = context->sweep->inputs->pdata[i];
        if (input->key.kind == INPUT_DATA && g_str_equal(input->key.name, "pairs") &&
            *describe_corpus(context, input) &&
            rows_find_row(context->test_sets, "test_corpus",
                          display_names_get_text(context->display_names, input->corpus)))
            corpora = string_list_append(corpora, describe_corpus(context, input));
    }
    if (!corpora)
        return;
    section_append_list(g_string_append(text, corpora[1] ? " The corpora are " : " The corpus is "), corpora);
    end_sentence(text);
    g_autoptr(GPtrArray) groups = rows_group_by_columns(context->test_sets, STRING_LIST("corpus", "test_corpus"));
    for (size_t i = 0; i < groups->len; i++) {
        const Row *test_set = rows_get_row(groups->pdata[i], 0);
        if (!section_has_string(test_set, "corpus", row_get_string(test_set, "test_corpus")))
            g_string_append_printf(text,
                                   " The models that were trained and selected on %s were also tested on %s, omitting "
                                   "any pair whose text they had seen.",
                                   row_get_string(test_set, "corpus"), row_get_string(test_set, "test_corpus"));
    }
}

/* Returns a noun phrase for the model component `name`, or nullptr. */
static const char *describe_component(const ReportContext *context, const char *name)
{
    static const char *const DESCRIPTIONS[] = {[DECLARATION_FEATURES] = "a network on precomputed features",
                                               [DECLARATION_ENCODER] = "a network on a custom encoder",
                                               [DECLARATION_PREDICTIONS] = "a set of imported predictions",
                                               [DECLARATION_PROGRAM] = "an external program",
                                               [DECLARATION_DETERMINISTIC_PROGRAM] = "an external program"};
    const ModelDeclaration *declaration = model_declarations_find(context->sweep->declarations, name);
    return declaration && declaration->kind < G_N_ELEMENTS(DESCRIPTIONS) ? DESCRIPTIONS[declaration->kind]
                                                                         : citations_describe_component(name);
}

void section_append_models(GString *text, const ReportContext *context)
{
    g_autoptr(GPtrArray) systems_by_model = rows_group_by_columns(context->systems, STRING_LIST("model"));
    StringList models = nullptr, described_components = nullptr, descriptions = nullptr;
    for (size_t i = 0; i < systems_by_model->len; i++) {
        const char *model = section_get_group_string(systems_by_model->pdata[i], "model");
        models = string_list_append(models, display_names_get_text(context->display_names, model));
        for (StringList name = string_list_split(model, "+"); *name; name++) {
            const char *description = describe_component(context, *name);
            if (!description || string_list_contains(described_components, *name))
                continue;
            described_components = string_list_append(described_components, *name);
            descriptions = string_list_append(
                descriptions,
                string_intern_printf("%s is %s", display_names_get_text(context->display_names, *name), description));
        }
    }
    if (!models)
        return;
    section_append_list(g_string_append(text, models[1] ? " The models are " : " The model is "), models);
    if (descriptions)
        g_string_append_printf(text, ", where %s", string_list_join(descriptions, "; "));
    end_sentence(text);
}

/* Appends `prefix` and the settings with the stored `role`. A setting is followed by its models only if its values
   differ between models. */
static void append_settings(GString *text, const ReportContext *context, const char *role, const char *prefix)
{
    g_autoptr(GPtrArray) rows = array_map_get_rows(context->tables, PATH_SUMMARY "/settings");
    g_autoptr(GPtrArray) groups = rows_group_by_columns(rows, STRING_LIST("setting", "values"));
    StringList items = nullptr;
    for (size_t group_index = 0; group_index < groups->len; group_index++) {
        const Rows *group = groups->pdata[group_index];
        if (!section_has_string(rows_get_row(group, 0), "role", role))
            continue;
        const char *setting = section_get_group_string(group, "setting");
        g_autoptr(GString) item = g_string_new(nullptr);
        g_string_printf(item, g_str_equal(role, "fixed") ? "%s = %s" : "%s in {%s}", setting,
                        section_get_group_string(group, "values"));
        g_autoptr(GPtrArray) users = rows_select_rows(rows, "setting", setting, true);
        for (size_t i = 0; group->len < users->len && i < group->len; i++)
            g_string_append_printf(
                item, "%s%s%s", i ? ", " : " (",
                display_names_get_text(context->display_names, row_get_string(rows_get_row(group, i), "model")),
                i + 1 == group->len ? ")" : "");
        items = string_list_append(items, item->str);
    }
    if (!items)
        return;
    section_append_list(g_string_append(text, prefix), items);
    end_sentence(text);
}

void section_append_search_space(GString *text, const ReportContext *context)
{
    append_settings(text, context, "fixed", " The fixed hyperparameters were ");
    append_settings(text, context, "separate", " We report separately on ");
    append_settings(text, context, "searched", " The search space was ");
}

void section_append_selected_settings(GString *text, const ReportContext *context)
{
    g_autoptr(GPtrArray) systems = g_ptr_array_new();
    for (size_t i = 0; i < context->systems->len; i++) {
        Row *system = rows_get_row(context->systems, i);
        if (row_get_integer(system, "tried") > 1 && *row_get_string(system, "settings") &&
            section_has_string(system, "corpus", row_get_string(system, "test_corpus")))
            g_ptr_array_add(systems, system);
    }
    g_autoptr(GPtrArray) groups = rows_group_by_columns(systems, STRING_LIST("system", "settings"));
    if (groups->len > MAX_LISTED_CONFIGURATION_COUNT) {
        g_string_append(text, " The table of configurations lists those that were selected.");
        return;
    }
    for (size_t group_index = 0; group_index < groups->len; group_index++) {
        const Rows *group = groups->pdata[group_index];
        g_string_append_printf(text, "%s%s for %s", group_index ? "; " : " We selected ",
                               section_get_group_string(group, "settings"), section_get_group_string(group, "system"));
        for (size_t i = 0; context->test_sets->len > 1 && i < group->len; i++)
            g_string_append_printf(text, "%s%s", i ? section_get_list_separator(i, group->len) : " on ",
                                   row_get_string(rows_get_row(group, i), "test_set"));
    }
    if (groups->len)
        end_sentence(text);
}
