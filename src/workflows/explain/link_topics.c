/* The topics `occurrence` and `attention`: the frames paper's analyses of frame pairs that a frame relation links. */
#include "core/schema/hdf5_paths.h"
#include "models/english/model/frame_component.h"
#include "models/english/model/frame_encoder.h"
#include "workflows/explain/link_index.h"
#include "workflows/explain/topics.h"

constexpr size_t SPLIT_ROW_COUNT = SPLIT_NONE + 1; /* a row for each split, and SPLIT_NONE for all pairs */

/* The links that the options select: one, or with "--link each" one for every frame relation. */
typedef struct LinkSelection {
    GPtrArray *names;   /* borrowed strings */
    GPtrArray *indexes; /* a LinkIndex for each name */
    char *description;  /* for captions, such as "Precedes, with the parent in arg1" */
} LinkSelection;

static void clear_link_selection(LinkSelection *links)
{
    g_clear_pointer(&links->names, g_ptr_array_unref);
    g_clear_pointer(&links->indexes, g_ptr_array_unref);
    g_free(links->description);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LinkSelection, clear_link_selection)

static const char *const PARENT_POSITION_NAMES[] = {
    [PARENT_IN_EITHER] = "either", [PARENT_IN_ARG1] = "arg1", [PARENT_IN_ARG2] = "arg2", nullptr};

/* For "--link each", sets `*is_each_relation` and a filter for any relation. */
static Status parse_link_filter(const Explanation *explanation, LinkFilter *filter, bool *is_each_relation, Error *err)
{
    const DiscosweepExplain *options = &explanation->options;
    const char *link = options->link ? options->link : "Precedes";
    *filter = (LinkFilter){.relation_index = VOCABULARY_ABSENT, .frame_index = VOCABULARY_ABSENT};
    *is_each_relation = g_ascii_strcasecmp(link, "each") == 0;
    if (!*is_each_relation && g_ascii_strcasecmp(link, "any") != 0)
        TRY(explanation_parse_name(vocabulary_get_words(explanation->framenet->relations), "frame relation", link,
                                   &filter->relation_index, err));
    if (options->frame && g_ascii_strcasecmp(options->frame, "all") != 0)
        TRY(explanation_parse_name(vocabulary_get_words(explanation->framenet->frames), "frame", options->frame,
                                   &filter->frame_index, err));
    uint32_t position = PARENT_IN_EITHER;
    if (options->parent_in)
        TRY(explanation_parse_name(PARENT_POSITION_NAMES, "--parent-in value", options->parent_in, &position, err));
    filter->parent_position = (ParentPosition)position;
    return STATUS_OK;
}

static const char *get_relation_name(const FrameNet *framenet, LinkFilter filter, const char *any_name)
{
    return filter.relation_index == VOCABULARY_ABSENT
               ? any_name
               : vocabulary_get_words(framenet->relations)[filter.relation_index];
}

static char *format_link_filter(const FrameNet *framenet, LinkFilter filter)
{
    GString *text = g_string_new(get_relation_name(framenet, filter, "a frame relation"));
    if (filter.frame_index != VOCABULARY_ABSENT)
        g_string_append_printf(text, ", one of them %s", vocabulary_get_words(framenet->frames)[filter.frame_index]);
    if (filter.parent_position != PARENT_IN_EITHER)
        g_string_append_printf(text, ", with the parent in %s", PARENT_POSITION_NAMES[filter.parent_position]);
    return g_string_free(text, false);
}

/* Loads the training corpus, and indexes its links. */
static Status select_links(Explanation *explanation, LinkSelection *links, Error *err)
{
    const FrameNet *framenet = explanation->framenet;
    LinkFilter filter;
    bool is_each_relation;
    TRY(parse_link_filter(explanation, &filter, &is_each_relation, err));
    TRY(explanation_load_training_corpus(explanation, err));
    *links = (LinkSelection){.names = g_ptr_array_new(),
                             .indexes = g_ptr_array_new_with_free_func((GDestroyNotify)link_index_free),
                             .description = format_link_filter(framenet, filter)};
    ArgumentLists frames = frame_component_get_frames(explanation->context->shared_data);
    size_t link_count = is_each_relation ? vocabulary_get_size(framenet->relations) : 1;
    for (uint32_t i = 0; i < link_count; i++) {
        if (is_each_relation)
            filter.relation_index = i;
        g_ptr_array_add(links->names, (char *)get_relation_name(framenet, filter, "any"));
        g_ptr_array_add(links->indexes, link_index_new(explanation->corpus, frames, framenet, filter));
    }
    return STATUS_OK;
}

static void add_key_columns(ReportTable *table, const LinkSelection *links)
{
    report_table_add_column(table, "relation", "Relation", CELL_TEXT);
    report_table_add_column(table, "link", links->names->len > 1 ? "Link" : nullptr, CELL_TEXT);
    report_table_add_column(table, "split", "Split", CELL_TEXT);
}

static Row *add_keyed_row(ReportTable *table, const char *relation, const char *link_name, Split split)
{
    Row *row = report_table_add_row(table, nullptr);
    row_set_string(row, "relation", relation);
    row_set_string(row, "link", link_name);
    row_set_string(row, "split", split == SPLIT_NONE ? "all" : split_get_name(split));
    return row;
}

/* ---- occurrence ---- */

/* Adds the senses of `relation` to `senses`: `classes` for "all", otherwise those that ";" separates. */
static void add_relation_senses(Vocabulary *senses, const char *relation, StringList classes)
{
    StringList names = g_ascii_strcasecmp(relation, RELATION_ALL) == 0 ? classes : string_list_split(relation, ";");
    for (size_t i = 0; i < string_list_get_count(names); i++)
        vocabulary_add_word(senses, names[i]);
}

static bool has_sense(const Corpus *corpus, const char *sense)
{
    for (size_t i = 0; i < corpus->pair_count; i++)
        if (sense_list_contains(corpus->pairs[i].senses, sense))
            return true;
    return false;
}

/* Selects the senses of --relation, which may be any in the corpus, or by default those of the finished jobs. */
static Status select_senses(const Explanation *explanation, Vocabulary *senses, Error *err)
{
    const ResultStore *store = explanation->loader->store;
    StringList classes = model_loader_get_classes(explanation->loader);
    const GPtrArray *jobs = result_store_get_jobs(store);
    if (explanation->options.choice.relation)
        add_relation_senses(senses, explanation->options.choice.relation, classes);
    else
        for (size_t i = 0; i < jobs->len; i++)
            if (g_str_equal(job_spec_get_corpus(&((const JobResult *)jobs->pdata[i])->spec),
                            explanation->loader->corpus))
                add_relation_senses(senses, ((const JobResult *)jobs->pdata[i])->spec.relation, classes);
    for (StringList sense = vocabulary_get_words(senses); *sense; sense++)
        if (!has_sense(explanation->corpus, *sense))
            return INPUT_ERROR(err, "%s: no pair has the sense \"%s\"; specify one of %s, or a subtype of one",
                               explanation->corpus->path, *sense, string_list_join(classes, ", "));
    return STATUS_OK;
}

static void set_occurrence_fields(Row *row, LinkOccurrence occurrence)
{
    static const struct {
        const char *linked_count, *pair_count, *ratio_text, *proportion;
    } KEYS[2] = {{"negatives_linked", "negatives", "negatives_shown", "negative_share"},
                 {"positives_linked", "positives", "positives_shown", "positive_share"}};
    for (size_t class_index = 0; class_index < 2; class_index++) {
        ClusterTotal total = occurrence.totals[class_index];
        g_autofree char *ratio_text = g_strdup_printf("%.0f/%.0f", total.sum, total.observation_count);
        row_set_integer(row, KEYS[class_index].linked_count, (int64_t)total.sum);
        row_set_integer(row, KEYS[class_index].pair_count, (int64_t)total.observation_count);
        row_set_string(row, KEYS[class_index].ratio_text, ratio_text);
        explanation_set_interval_fields(row, KEYS[class_index].proportion, occurrence.proportions[class_index]);
    }
    explanation_set_interval_fields(row, "difference", occurrence.difference);
}

static ReportTable *add_occurrence_table(Report *report, const LinkSelection *links)
{
    ReportTable *table = report_add_table(report, "occurrence", "Pairs whose arguments contain two frames linked by %s",
                                          links->description);
    add_key_columns(table, links);
    report_table_add_column(table, "positives_shown", "Positives", CELL_TEXT);
    explanation_add_interval_columns(table, "positive_share", "%", CELL_PERCENT);
    report_table_add_column(table, "negatives_shown", "Negatives", CELL_TEXT);
    explanation_add_interval_columns(table, "negative_share", "%", CELL_PERCENT);
    explanation_add_interval_columns(table, "difference", "Difference", CELL_SIGNED_PERCENT);
    for (StringList key = STRING_LIST("positives_linked", "positives", "negatives_linked", "negatives"); *key; key++)
        report_table_add_column(table, *key, nullptr, CELL_NUMBER);
    return table;
}

Status topic_explain_occurrence(Explanation *explanation, Error *err)
{
    g_auto(LinkSelection) links = {};
    TRY(select_links(explanation, &links, err));
    g_autoptr(Vocabulary) senses = vocabulary_new();
    TRY(select_senses(explanation, senses, err));
    ReportTable *table = add_occurrence_table(explanation->report, &links);
    Split first_split = explanation->corpus->has_splits ? SPLIT_TRAIN : SPLIT_NONE;
    for (StringList sense = vocabulary_get_words(senses); *sense; sense++)
        for (size_t i = 0; i < links.names->len; i++)
            for (Split split = first_split; split <= SPLIT_NONE; split++)
                set_occurrence_fields(add_keyed_row(table, *sense, links.names->pdata[i], split),
                                      link_index_count_occurrences(links.indexes->pdata[i], *sense, split));
    report_paragraphs_add_text(report_add_paragraphs(explanation->report, "occurrence_notes", "Notes on occurrence"),
                               "Proportions have Clopper-Pearson intervals, adjusted for correlation within documents. "
                               "No interval is corrected for multiple comparisons.");
    return STATUS_OK;
}

/* ---- attention ---- */

/* Sets `*indices` to the validated indices of the test pairs of `model`, which is from a cross-validation fold. */
static Status get_fold_test_indices(const Explanation *explanation, const LoadedModel *model, const Array **indices,
                                    Error *err)
{
    static const char NAME[] = PATH_EXAMPLE_INDICES "/test";
    Status status = array_map_require_array(model->weights, NAME, ARRAY_U32, ANY_EXTENT, 0, indices, err);
    for (size_t i = 0; status == STATUS_OK && i < (*indices)->row_count; i++) {
        uint32_t pair_index = ((const uint32_t *)(*indices)->data)[i];
        if (pair_index >= explanation->corpus->pair_count)
            status = INPUT_ERROR(
                err, "%s: index %u is out of range for a corpus of %zu pairs; run the sweep into a new file", NAME,
                pair_index, explanation->corpus->pair_count);
    }
    return explanation_locate_job_error(explanation, model, status, err);
}

/* Adds the attention of `job` to `accumulators`, which are LinkAttention: (link count, SPLIT_ROW_COUNT). With
   cross-validation, a job contributes only the test pairs of its fold. */
static Status accumulate_job_attention(Explanation *explanation, const LinkSelection *links, const JobResult *job,
                                       size_t seed_index, GPtrArray *accumulators, Error *err)
{
    g_autoptr(LoadedModel) model = nullptr;
    TRY(loaded_model_load(explanation->loader, explanation->context, job, &model, err));
    const Array *test_indices = nullptr;
    if (job->spec.fold_count)
        TRY(get_fold_test_indices(explanation, model, &test_indices, err));
    Encoder *encoder;
    TRY(explanation_load_frame_encoder(explanation, model, &encoder, err));
    size_t pair_count = test_indices ? test_indices->row_count : explanation->corpus->pair_count;
    for (uint32_t i = 0; i < pair_count; i++) {
        uint32_t pair_index = test_indices ? ((const uint32_t *)test_indices->data)[i] : i;
        Split split = test_indices ? SPLIT_TEST : explanation->corpus->pairs[pair_index].split;
        const float *weights = nullptr;
        for (size_t link_number = 0; link_number < links->indexes->len; link_number++) {
            if (!link_index_has_contrast(links->indexes->pdata[link_number], pair_index))
                continue;
            weights = weights ? weights : frame_encoder_compute_attention(encoder, pair_index);
            void **split_accumulators = accumulators->pdata + link_number * SPLIT_ROW_COUNT;
            link_attention_add_pair(split_accumulators[split], seed_index, pair_index, weights);
            if (!test_indices)
                link_attention_add_pair(split_accumulators[SPLIT_NONE], seed_index, pair_index, weights);
        }
    }
    encoder->free(encoder);
    return STATUS_OK;
}

static Status add_attention_rows(Explanation *explanation, const LinkSelection *links, const Ensemble *ensemble,
                                 ReportTable *table, Error *err)
{
    const JobResult *const *jobs = (const JobResult *const *)ensemble->jobs->pdata;
    size_t job_count = ensemble->jobs->len;
    g_autoptr(GPtrArray) accumulators = g_ptr_array_new_with_free_func((GDestroyNotify)link_attention_free);
    for (size_t i = 0; i < links->indexes->len * SPLIT_ROW_COUNT; i++)
        g_ptr_array_add(accumulators, link_attention_new(links->indexes->pdata[i / SPLIT_ROW_COUNT], job_count));
    for (size_t i = 0; i < job_count; i++) {
        size_t seed_index = 0; /* the index of the first job with the same seed */
        while (jobs[seed_index]->spec.seed != jobs[i]->spec.seed)
            seed_index++;
        TRY(accumulate_job_attention(explanation, links, jobs[i], seed_index, accumulators, err));
    }
    for (size_t i = 0; i < accumulators->len; i++) {
        Split split = (Split)(i % SPLIT_ROW_COUNT);
        if (jobs[0]->spec.fold_count && split != SPLIT_TEST)
            continue;
        LinkAttentionSummary summary = link_attention_compute_summary(accumulators->pdata[i]);
        Row *row = add_keyed_row(table, ensemble->relation, links->names->pdata[i / SPLIT_ROW_COUNT], split);
        row_set_integer(row, "pairs", (int64_t)summary.pair_count);
        row_set_double(row, "given", summary.observed_fraction);
        row_set_double(row, "even", summary.uniform_fraction);
        explanation_set_interval_fields(row, "difference", summary.difference);
    }
    return STATUS_OK;
}

Status topic_explain_attention(Explanation *explanation, Error *err)
{
    DiscosweepChoice choice = explanation->options.choice;
    choice.mean |= !choice.jobs;
    g_autoptr(GPtrArray) ensembles = nullptr;
    TRY(explanation_select_ensembles(explanation, &choice, &ensembles, err));
    g_auto(LinkSelection) links = {};
    TRY(select_links(explanation, &links, err));
    ReportTable *table = report_add_table(explanation->report, "attention",
                                          "Fraction of attention on frames linked by %s", links.description);
    add_key_columns(table, &links);
    report_table_add_column(table, "pairs", "Pairs", CELL_NUMBER);
    report_table_add_column(table, "given", "Observed %", CELL_PERCENT);
    report_table_add_column(table, "even", "Uniform %", CELL_PERCENT);
    explanation_add_interval_columns(table, "difference", "Difference", CELL_SIGNED_PERCENT);
    ReportParagraphs *notes = report_add_paragraphs(explanation->report, "attention_notes", "Notes on attention");
    for (size_t i = 0; i < ensembles->len; i++) {
        const Ensemble *ensemble = ensembles->pdata[i];
        TRY(add_attention_rows(explanation, &links, ensemble, table, err));
        report_paragraphs_add_text(notes, "%s: %s.", ensemble->relation, ensemble_format_description(ensemble));
    }
    report_paragraphs_add_text(
        notes, "Only pairs with both linked and unlinked frame pairs are included. Intervals include "
               "the variance over documents and over seeds, and are not corrected for multiple comparisons.");
    return STATUS_OK;
}
