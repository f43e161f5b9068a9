/* The topics `transe` and `vectors`: link prediction with the frame vectors, and their export. */
#include <inttypes.h>

#include "core/schema/hdf5_paths.h"
#include "workflows/explain/link_prediction.h"
#include "workflows/explain/topics.h"

constexpr size_t HIT_RANK_LIMIT = 10;

/* The rankings that one row of the table summarises. */
typedef enum RankingKind : uint8_t {
    RANKING_HELD_OUT,
    RANKING_HELD_OUT_SEEN_FRAMES,
    RANKING_TRAINED,
    RANKING_CHANCE, /* the expected scores of a random ranking */
    RANKING_KIND_COUNT,
} RankingKind;

/* The values of the column "triples". */
static const char *const RANKING_KIND_NAMES[RANKING_KIND_COUNT] = {"held out", "held out, frames seen", "trained on",
                                                                   "chance"};

/* Sets the scores of the triples of `relation_index`, or of all triples for VOCABULARY_ABSENT. For the intervals, the
   triples of one parent frame are a cluster. */
static void set_score_fields(Row *row, TranseGraph graph, const TripleRanks *ranks, RankingKind kind,
                             uint32_t relation_index)
{
    g_autofree ClusterTotal *rank_totals = g_new0(ClusterTotal, graph.frame_count);
    g_autofree ClusterTotal *hit_totals = g_new0(ClusterTotal, graph.frame_count);
    for (size_t i = 0; i < graph.triple_count; i++) {
        FrameTriple triple = graph.triples[i];
        if ((relation_index != VOCABULARY_ABSENT && relation_index != triple.relation) ||
            (kind == RANKING_HELD_OUT_SEEN_FRAMES && !ranks[i].has_seen_frames))
            continue;
        ClusterTotal *rank_total = &rank_totals[triple.parent], *hit_total = &hit_totals[triple.parent];
        for (size_t end_index = 0; end_index < 2; end_index++) {
            FilteredRank rank = (kind == RANKING_TRAINED ? ranks[i].trained : ranks[i].held_out)[end_index];
            double candidate_count = (double)rank.candidate_count;
            rank_total->sum += kind == RANKING_CHANCE ? (candidate_count + 1) / 2 : rank.rank;
            hit_total->sum +=
                kind == RANKING_CHANCE ? MIN(HIT_RANK_LIMIT / candidate_count, 1) : rank.rank <= HIT_RANK_LIMIT;
            rank_total->observation_count++;
            hit_total->observation_count++;
        }
    }
    Interval mean_rank = interval_estimate_clustered_mean(rank_totals, graph.frame_count, nullptr, 0);
    Interval hit_rate = interval_estimate_clustered_proportion(hit_totals, graph.frame_count);
    row_set_string(row, "triples", RANKING_KIND_NAMES[kind]);
    row_set_integer(row, "count", (int64_t)interval_sum_clusters(hit_totals, graph.frame_count).observation_count / 2);
    row_set_double(row, "mean_rank", mean_rank.value);
    row_set_double(row, "hits_at_10", hit_rate.value);
    if (kind != RANKING_CHANCE) {
        mean_rank.low = mean_rank.low < 1 ? 1 : mean_rank.low; /* a NaN is kept */
        explanation_set_interval_fields(row, "mean_rank", mean_rank);
        explanation_set_interval_fields(row, "hits_at_10", hit_rate);
    }
}

static void add_configuration_rows(ReportTable *table, const FrameNet *framenet, size_t dim, size_t epoch_count)
{
    TranseGraph graph = transe_get_graph(framenet);
    g_autofree TripleRanks *ranks = link_prediction_rank_triples(graph, dim, epoch_count);
    g_autoptr(Row) key_fields = row_new();
    row_set_integer(key_fields, "frame_dim", (int64_t)dim);
    row_set_integer(key_fields, "transe_epochs", (int64_t)epoch_count);
    row_set_string(key_fields, "link", "all");
    for (RankingKind kind = RANKING_HELD_OUT; kind < RANKING_KIND_COUNT; kind++)
        set_score_fields(report_table_add_row(table, key_fields), graph, ranks, kind, VOCABULARY_ABSENT);
    for (size_t i = 0; i < graph.triple_count; i++) {
        uint32_t relation_index = graph.triples[i].relation;
        if (i > 0 && relation_index == graph.triples[i - 1].relation) /* the triples are sorted by relation */
            continue;
        row_set_string(key_fields, "link", vocabulary_get_words(framenet->relations)[relation_index]);
        set_score_fields(report_table_add_row(table, key_fields), graph, ranks, RANKING_HELD_OUT, relation_index);
    }
}

/* Reads the integer setting `name` of the stored frame job `job`, and validates it against its definition. */
static Status read_size_setting(const ModelLoader *loader, const JobResult *job, const char *name, size_t *size,
                                Error *err)
{
    const Value *stored_value = row_find_value(job->spec.fields, name);
    g_autoptr(GString) text = g_string_new("");
    if (stored_value)
        value_append_text(text, *stored_value);
    Value value;
    Status status = setting_parse_value(model_registry_find_setting(loader->registry, name), text->str, &value, err);
    if (status == STATUS_OK)
        *size = (size_t)value.integer;
    else
        error_add_prefix(err, "%s: job %s: ", loader->path, job->spec.id.text);
    return status;
}

static ReportTable *add_transe_table(Report *report, size_t frame_count)
{
    ReportTable *table =
        report_add_table(report, "transe", "Filtered rank of a triple's parent or child among %zu frames", frame_count);
    report_table_add_column(table, "frame_dim", "Dim", CELL_NUMBER);
    report_table_add_column(table, "transe_epochs", "Epochs", CELL_NUMBER);
    report_table_add_column(table, "link", "Link", CELL_TEXT);
    report_table_add_column(table, "triples", "Triples", CELL_TEXT);
    report_table_add_column(table, "count", "Count", CELL_NUMBER);
    report_table_add_column(table, "mean_rank", "Mean rank", CELL_ONE_DECIMAL);
    report_table_add_column(table, "mean_rank_low", "from", CELL_ONE_DECIMAL);
    report_table_add_column(table, "mean_rank_high", "to", CELL_ONE_DECIMAL);
    explanation_add_interval_columns(table, "hits_at_10", "Hits@10", CELL_PERCENT);
    return table;
}

Status topic_explain_transe(Explanation *explanation, Error *err)
{
    const ModelLoader *loader = explanation->loader;
    const FrameNet *framenet = explanation->framenet;
    if (framenet->graph_triple_count < LINK_PREDICTION_FOLD_COUNT)
        return INPUT_ERROR(
            err, "%s: its FrameNet has %zu triples, too few for %zu-fold cross-validation; use a complete release",
            loader->path, framenet->graph_triple_count, LINK_PREDICTION_FOLD_COUNT);
    ReportTable *table = add_transe_table(explanation->report, vocabulary_get_size(framenet->frames));
    const GPtrArray *jobs = result_store_get_jobs(loader->store);
    g_autoptr(GHashTable) seen_configurations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (size_t i = 0; i < jobs->len; i++) {
        const JobResult *job = jobs->pdata[i];
        if (content_id_is_empty(job_spec_get_input_id(&job->spec, "framenet")))
            continue;
        size_t dim, epoch_count;
        TRY(read_size_setting(loader, job, "frame_dim", &dim, err));
        TRY(read_size_setting(loader, job, "transe_epochs", &epoch_count, err));
        if (g_hash_table_add(seen_configurations, g_strdup_printf("%zu %zu", dim, epoch_count)))
            add_configuration_rows(table, framenet, dim, epoch_count);
    }
    report_paragraphs_add_text(
        report_add_paragraphs(explanation->report, "transe_notes", "Notes on link prediction"),
        "The stored vectors were trained on every triple, so TransE is retrained with the same settings in %zu-fold "
        "cross-validation. \"Frames seen\" excludes triples with a frame that is in no training triple. Intervals are "
        "95%%, clustered by parent frame.",
        LINK_PREDICTION_FOLD_COUNT);
    return STATUS_OK;
}

static void write_vector(const char *name, const float *vector, size_t dim, bool is_binary, FILE *out)
{
    fputs(name, out);
    if (is_binary) {
        fputc(' ', out);
        fwrite(vector, sizeof *vector, dim, out);
    } else {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        for (size_t i = 0; i < dim; i++)
            fprintf(out, " %s", g_ascii_formatd(digits, sizeof digits, "%.9g", vector[i]));
    }
    fputc('\n', out);
}

/* Reads the TransE artifact of `job` into `arrays`, and sets `*vectors` to its validated frame vectors. */
static Status read_frame_vectors(const Explanation *explanation, const JobResult *job, ArrayMap *arrays,
                                 const Array **vectors, Error *err)
{
    size_t dim;
    TRY(read_size_setting(explanation->loader, job, "frame_dim", &dim, err));
    ContentId id = job_spec_get_input_id(&job->spec, "transe");
    TRY(result_store_read_shared_arrays(explanation->loader->store, id, arrays, err));
    Status status = array_map_require_array(arrays, "frame_vectors", ARRAY_F32,
                                            vocabulary_get_size(explanation->framenet->frames), dim, vectors, err);
    if (status != STATUS_OK)
        error_add_prefix(err, "%s: /" PATH_SHARED "/%s/", explanation->loader->path, id.text);
    return status;
}

Status topic_export_frame_vectors(Explanation *explanation, FILE *out, Error *err)
{
    enum : uint32_t { FORMAT_TEXT, FORMAT_BINARY };
    uint32_t format = FORMAT_TEXT;
    if (explanation->options.format)
        TRY(explanation_parse_name(STRING_LIST("text", "binary"), "vector format", explanation->options.format, &format,
                                   err));
    g_autoptr(GPtrArray) ensembles = nullptr;
    TRY(explanation_select_ensembles(explanation, &explanation->options.choice, &ensembles, err));
    const JobResult *job = ((const Ensemble *)ensembles->pdata[0])->jobs->pdata[0];
    g_autoptr(ArrayMap) arrays = array_map_new();
    const Array *vectors;
    TRY(read_frame_vectors(explanation, job, arrays, &vectors, err));
    log_notice("Frame vectors of job %s: model %s, relation %s, seed %" PRId64 ".", job->spec.id.text, job->spec.model,
               job->spec.relation, job->spec.seed);
    size_t dim = vectors->column_count;
    fprintf(out, "%zu %zu\n", vectors->row_count, dim);
    for (size_t i = 0; i < vectors->row_count; i++)
        write_vector(vocabulary_get_words(explanation->framenet->frames)[i], (const float *)vectors->data + i * dim,
                     dim, format == FORMAT_BINARY, out);
    return STATUS_OK;
}
