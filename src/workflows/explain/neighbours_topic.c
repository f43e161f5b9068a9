/* The topic `neighbours`: the frames paper's analysis of whether word vectors already encode frame membership. */
#include <math.h>
#include <string.h>

#include "workflows/explain/frame_neighbourhood.h"
#include "workflows/explain/topics.h"

/* The defaults are the paper's. */
constexpr size_t DEFAULT_NEIGHBOUR_COUNT = 50;
constexpr char DEFAULT_FRAME[] = "Sleep";

/* Returns the path of the run's first vectors file, or nullptr if it has none. */
static const char *find_vectors_path(const GPtrArray *data_options)
{
    for (size_t i = 0; i < data_options->len; i++) {
        const DataOption *option = data_options->pdata[i];
        if (strcmp(option->key.name, "vectors") == 0 && *option->value)
            return option->value;
    }
    return nullptr;
}

/* Counts the frame's words that have a vector (observation_count), and those that are neighbours of the query (sum). */
static ClusterTotal count_neighbour_words(const FrameNeighbourhood *neighbourhood)
{
    ClusterTotal total = {};
    for (size_t i = 0; i < neighbourhood->words->len; i++) {
        const FrameWord *word = &g_array_index(neighbourhood->words, FrameWord, i);
        total.sum += word->rank > 0;
        total.observation_count += word->has_vector;
    }
    return total;
}

static Row *add_count_row(ReportTable *table, const char *frame_name, size_t word_count, ClusterTotal total,
                          Interval proportion)
{
    Row *row = report_table_add_row(table, nullptr);
    row_set_string(row, "frame", frame_name);
    row_set_integer(row, "words", (int64_t)word_count);
    row_set_integer(row, "lacking", (int64_t)word_count - (int64_t)total.observation_count);
    row_set_integer(row, "near", (int64_t)total.sum);
    explanation_set_interval_fields(row, "share", proportion);
    return row;
}

static void add_frame_table(Explanation *explanation, const GArray *neighbourhoods, size_t neighbour_count,
                            size_t vector_count)
{
    ReportTable *table =
        report_add_table(explanation->report, "neighbours",
                         "A frame's other words among the %zu nearest neighbours of its query word, of %zu vectors",
                         neighbour_count, vector_count);
    report_table_add_column(table, "frame", "Frame", CELL_TEXT);
    report_table_add_column(table, "centre", "Query", CELL_TEXT);
    report_table_add_column(table, "words", "Other words", CELL_NUMBER);
    report_table_add_column(table, "lacking", "No vector", CELL_NUMBER);
    report_table_add_column(table, "near", "Neighbours", CELL_NUMBER);
    explanation_add_interval_columns(table, "share", "% of those with a vector", CELL_PERCENT);
    size_t frame_count = neighbourhoods->len, word_count = 0, evaluated_frame_count = 0, majority_frame_count = 0;
    g_autofree ClusterTotal *totals = g_new0(ClusterTotal, frame_count);
    for (size_t i = 0; i < frame_count; i++) {
        const FrameNeighbourhood *neighbourhood = &g_array_index(neighbourhoods, FrameNeighbourhood, i);
        ClusterTotal total = totals[i] = count_neighbour_words(neighbourhood);
        word_count += neighbourhood->words->len;
        evaluated_frame_count += total.observation_count > 0;
        majority_frame_count += 2 * total.sum > total.observation_count;
        if (neighbourhood->words->len == 0 && frame_count > 1)
            continue;
        Row *row = add_count_row(table, vocabulary_get_words(explanation->framenet->frames)[neighbourhood->frame_index],
                                 neighbourhood->words->len, total,
                                 interval_estimate_proportion(total.sum, total.observation_count));
        row_set_string(row, "centre", neighbourhood->query ? neighbourhood->query : "");
    }
    if (frame_count == 1)
        return;
    add_count_row(table, "all", word_count, interval_sum_clusters(totals, frame_count),
                  interval_estimate_clustered_proportion(totals, frame_count));
    report_paragraphs_add_text(report_add_paragraphs(explanation->report, "neighbours_notes", "Notes on neighbours"),
                               "The majority of the other words are neighbours in %zu of the %zu frames that have at "
                               "least two words with vectors.",
                               majority_frame_count, evaluated_frame_count);
}

/* Words without a vector are last. */
static int compare_by_decreasing_cosine(const void *left, const void *right)
{
    const FrameWord *a = left, *b = right;
    if (a->has_vector != b->has_vector)
        return b->has_vector - a->has_vector;
    return (a->cosine < b->cosine) - (a->cosine > b->cosine);
}

/* Sorts the words of `neighbourhood`. */
static void add_word_blocks(Report *report, FrameNeighbourhood *neighbourhood)
{
    ReportTable *table =
        report_add_table(report, "frame_words", "Similarity of the frame's words to \"%s\"", neighbourhood->query);
    report_table_add_column(table, "word", "Word", CELL_TEXT);
    report_table_add_column(table, "cosine", "Cosine", CELL_THREE_DECIMALS);
    report_table_add_column(table, "rank", "Neighbour rank", CELL_NUMBER);
    g_array_sort(neighbourhood->words, compare_by_decreasing_cosine);
    for (size_t i = 0; i < neighbourhood->words->len; i++) {
        const FrameWord *word = &g_array_index(neighbourhood->words, FrameWord, i);
        Row *row = report_table_add_row(table, nullptr);
        row_set_string(row, "word", word->word);
        row_set_double(row, "cosine", word->cosine);
        row_set_double(row, "rank", word->rank ? (double)word->rank : NAN);
    }
    g_autoptr(GString) list = g_string_new(nullptr);
    for (size_t i = 0; i < neighbourhood->neighbours->len; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "",
                               g_array_index(neighbourhood->neighbours, WordNeighbour, i).word);
    report_paragraphs_add_text(
        report_add_paragraphs(report, "nearest", "Nearest neighbours of \"%s\"", neighbourhood->query), "%s",
        list->str);
}

/* Sets every member of `search` except `units`. */
static Status parse_search_options(const Explanation *explanation, NeighbourSearchOptions *search, Error *err)
{
    *search = (NeighbourSearchOptions){.vectors_path = find_vectors_path(explanation->loader->data_options),
                                       .framenet = explanation->framenet,
                                       .frame_index = VOCABULARY_ABSENT,
                                       .query = explanation->options.word,
                                       .neighbour_count = DEFAULT_NEIGHBOUR_COUNT};
    TRY(explanation_parse_top(explanation, 1, &search->neighbour_count, err));
    const char *frame_name = explanation->options.frame ? explanation->options.frame : DEFAULT_FRAME;
    if (g_ascii_strcasecmp(frame_name, "all") != 0)
        TRY(explanation_parse_name(vocabulary_get_words(explanation->framenet->frames), "frame", frame_name,
                                   &search->frame_index, err));
    else if (search->query)
        return INPUT_ERROR(err, "--word cannot be combined with \"--frame all\"; specify one frame, or remove --word");
    if (search->query && !g_utf8_validate(search->query, -1, nullptr))
        return INPUT_ERROR(err, "--word is not valid UTF-8; convert it");
    if (!search->vectors_path)
        return INPUT_ERROR(err, "%s: the run has no word vectors; specify a file with --vectors",
                           explanation->loader->path);
    if (!g_file_test(search->vectors_path, G_FILE_TEST_EXISTS))
        return INPUT_ERROR(err, "%s: the run's word vectors have moved; specify the file with --vectors",
                           search->vectors_path);
    return STATUS_OK;
}

Status topic_explain_neighbours(Explanation *explanation, Error *err)
{
    NeighbourSearchOptions search;
    TRY(parse_search_options(explanation, &search, err));
    const char *framenet_directory = data_options_get_value(explanation->loader->data_options, "framenet", nullptr);
    if (!g_file_test(framenet_directory, G_FILE_TEST_IS_DIR))
        return INPUT_ERROR(
            err, "%s: FrameNet has moved, and its lexical units are required; specify its directory with --framenet",
            framenet_directory);
    g_autoptr(LexicalUnitTable) units = nullptr;
    TRY(lexical_unit_table_read(framenet_directory, explanation->framenet, &units, err));
    search.units = units;
    g_autoptr(GArray) neighbourhoods = nullptr;
    size_t vector_count;
    TRY(frame_neighbourhoods_find(&search, &neighbourhoods, &vector_count, err));
    add_frame_table(explanation, neighbourhoods, search.neighbour_count, vector_count);
    FrameNeighbourhood *first = &g_array_index(neighbourhoods, FrameNeighbourhood, 0);
    if (neighbourhoods->len == 1 && first->query)
        add_word_blocks(explanation->report, first);
    return STATUS_OK;
}
