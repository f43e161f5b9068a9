#include "engine/config/sweep_keys.h"

#include <string.h>

#include "data/corpus/corpus_option.h"
#include "engine/config/sections.h"
#include "math/stats/seed_rule.h"

const SettingDefinition ALPHA_KEY = {.name = "alpha",
                                     .type = SETTING_DOUBLE,
                                     .help = "significance level of the tests; default 0.05",
                                     .min = 1e-9,
                                     .max = 0.49};
const SettingDefinition TEST_KEY = {
    .name = "test", .type = SETTING_STRING, .help = "hypothesis test that determines the verdicts; default two_way"};
const SettingDefinition CORRECTION_KEY = {
    .name = "correction", .type = SETTING_STRING, .help = "multiple-comparison correction; default holm"};
const SettingDefinition KEEP_WEIGHTS_KEY = {.name = "keep_weights",
                                            .type = SETTING_STRING,
                                            .help = "all, best or none; default all, or none with folds or a search",
                                            .choices = STRING_LIST("all", "best", "none")};
const SettingDefinition TIME_LIMIT_KEY = {.name = "time_limit",
                                          .type = SETTING_DOUBLE,
                                          .help = "timeout of one job: seconds, or as 30m or 1:00:00; default none",
                                          .min = 0.001,
                                          .max = 1e9};
const SettingDefinition MAX_SEEDS_KEY = {.name = "max_seeds",
                                         .type = SETTING_INTEGER,
                                         .default_text = "50",
                                         .help = "maximum number of seeds with seed: auto; default 50",
                                         .min = SEEDS_PER_ROUND,
                                         .max = 10'000};

static const SettingDefinition *const SCALAR_KEYS[] = {&ALPHA_KEY,        &TEST_KEY,       &CORRECTION_KEY,
                                                       &KEEP_WEIGHTS_KEY, &TIME_LIMIT_KEY, &MAX_SEEDS_KEY};

const char *const SEARCH_KEY_NAMES[] = {"budget", "racing", "search_seed", nullptr};
const char *const DEFAULT_GROUP_BY[] = {"vectors", "word_dim", "tune_words", nullptr};

StringList sweep_keys_list_top_level()
{
    StringList names = string_list_intern(STRING_LIST("data", "corpora", "programs", "sweep", "search", "by", "compare",
                                                      "margin", "threshold", "metric", "slices", "display_names",
                                                      "folds", "fold_seed", "termination_grace_period"));
    for (size_t i = 0; i < G_N_ELEMENTS(SCALAR_KEYS); i++)
        names = string_list_append(names, SCALAR_KEYS[i]->name);
    return names;
}

StringList sweep_keys_list_data(const ModelRegistry *registry)
{
    StringList names = string_list_intern(STRING_LIST("pairs", "vectors", "features"));
    for (const DataKeyDefinition *key = model_registry_get_data_keys(registry); key->name; key++)
        names = string_list_append(names, key->name);
    for (const CorpusOption *option = CORPUS_OPTIONS; option->name; option++)
        names = string_list_append(names, option->name);
    return names;
}

Status sweep_keys_parse_alpha(const char *text, double *alpha, Error *err)
{
    Value value;
    TRY(setting_parse_value(&ALPHA_KEY, text, &value, err));
    *alpha = value.real;
    return STATUS_OK;
}

Status sweep_keys_parse_margin(const char *text, double *margin, Error *err)
{
    char *end;
    double number = g_ascii_strtod(text, &end);
    bool is_percentage = strcmp(end + strspn(end, " "), "%") == 0;
    if (end == text || (*end && !is_percentage) || !(number > 0 && number < 100))
        return INPUT_ERROR(err, "margin: \"%s\" is not a valid F1 difference; write 2 points of F1 as 2%%", text);
    if (!is_percentage && number > 0.1 && number < 1)
        return INPUT_ERROR(err, "margin: %s is ambiguous between %g and %g points of F1; write %g%% or %g%%", text,
                           number, 100 * number, number, 100 * number);
    *margin = is_percentage || number >= 1 ? number / 100 : number;
    return STATUS_OK;
}

Status sweep_keys_parse_keep_weights(const char *text, KeepWeights *policy, Error *err)
{
    Value value;
    TRY(setting_parse_value(&KEEP_WEIGHTS_KEY, text, &value, err));
    if (!keep_weights_parse_name(value.string, policy))
        g_error("the choice \"%s\" of keep_weights is not a KeepWeights", value.string);
    return STATUS_OK;
}

/* `default_text` may be nullptr or "". */
static void append_key_help(GString *text, const char *name, const char *help, const char *default_text)
{
    g_string_append_printf(text, "  %-16s %s", name, help);
    if (default_text && *default_text)
        g_string_append_printf(text, " (%s)", default_text);
    g_string_append_c(text, '\n');
}

static void append_data_help(const ModelRegistry *registry, GString *text)
{
    g_string_append(text, "Under data:, with paths relative to the sweep file:\n");
    append_key_help(text, "pairs", "the corpus: a file, a directory, or {train: FILE, dev: FILE, test: FILE}", nullptr);
    append_key_help(text, "vectors", "a word-vector file, or a list of files", nullptr);
    append_key_help(text, "features",
                    "{NAME: FILE}: an HDF5, .npy, .npz or CSV matrix with one row per pair; defines the component NAME",
                    nullptr);
    for (const DataKeyDefinition *key = model_registry_get_data_keys(registry); key->name; key++)
        append_key_help(text, key->name, key->help, nullptr);
    for (const CorpusOption *option = CORPUS_OPTIONS; option->name; option++)
        append_key_help(text, option->name, option->help, nullptr);
}

static void append_sweep_help(const ModelRegistry *registry, GString *text)
{
    g_string_append(text, "\nUnder sweep:, where any list is an axis (default in parentheses):\n");
    const GPtrArray *settings = model_registry_get_settings(registry);
    for (size_t i = 0; i < settings->len; i++) {
        const SettingDefinition *setting = settings->pdata[i];
        if (setting->help)
            append_key_help(text, setting->name, setting->help, setting->default_text);
    }
    g_string_append(text, "\nModel components:");
    const GPtrArray *components = model_registry_get_components(registry);
    for (size_t i = 0; i < components->len; i++) {
        const ModelComponent *component = components->pdata[i];
        if (!component->declaration)
            g_string_append_printf(text, " %s", component->name);
    }
    g_string_append_c(text, '\n');
}

static void append_top_level_help(GString *text)
{
    g_string_append(text, "\nAt the top level:\n");
    append_key_help(text, "corpora",
                    "{NAME: {keys of data:, folds, fold_seed, test_on: [NAMES]}}; adds the axis corpus", nullptr);
    append_key_help(text, "programs",
                    "{NAME: {command: [python3, train.py, \"{train}\", \"{dev}\", \"{test}\", \"{out}\"]}}", nullptr);
    append_key_help(text, "by", "settings that are reported separately, not selected on dev",
                    string_list_join(DEFAULT_GROUP_BY, ", "));
    append_key_help(text, "compare", "the family of comparisons, as [[A, B], ...]", nullptr);
    append_key_help(text, "margin", "equivalence margin: the largest negligible F1 difference, such as 2%", nullptr);
    append_key_help(text, "threshold", "decision threshold of binary relations: dev, or a number such as 0.5", "dev");
    append_key_help(text, "metric", "the score that is selected on, shown and tested: macro_f1 or accuracy",
                    "macro_f1");
    append_key_help(text, "slices", "columns by which the test pairs are sliced: genre, length or extra_columns",
                    nullptr);
    append_key_help(text, "display_names", "{NAME: TEXT}: how reports print a model, corpus, relation or class",
                    nullptr);
    append_key_help(text, "search", "{budget: configurations per model, racing: true, search_seed: 0}", nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(SCALAR_KEYS); i++)
        append_key_help(text, SCALAR_KEYS[i]->name, SCALAR_KEYS[i]->help, nullptr);
}

void sweep_keys_append_help(const ModelRegistry *registry, GString *text)
{
    append_data_help(registry, text);
    append_sweep_help(registry, text);
    append_top_level_help(text);
}
