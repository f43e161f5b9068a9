#include "workflows/explain/explain.h"

#include <string.h>

#include "workflows/explain/topics.h"

/* The options that only some topics accept. */
typedef enum TopicOption : uint16_t {
    OPTION_PAIR = 1 << 0, /* --id, --arg1, --arg2, --frames1 and --frames2 */
    OPTION_FRAME = 1 << 1,
    OPTION_WORD = 1 << 2,
    OPTION_TOP = 1 << 3,
    OPTION_LINK = 1 << 4, /* --link and --parent-in */
    OPTION_RELATION = 1 << 5,
    OPTION_MODEL = 1 << 6, /* --model and --job */
    OPTION_MEAN = 1 << 7,
} TopicOption;

typedef Status TopicFunction(Explanation *explanation, Error *err);

typedef struct Topic {
    const char *name, *title;
    unsigned accepted_options; /* TopicOption bits */
    TopicFunction *explain;    /* nullptr for `vectors`, which has no report */
} Topic;

/* Runs `explain`. If its inputs are unavailable, the report gives the reason and the other analyses still run, unless
   the user has specified an option for this one (`is_required`). */
static Status run_optional_analysis(Explanation *explanation, TopicFunction *explain, const char *name,
                                    bool is_required, Error *err)
{
    Status status = explain(explanation, err);
    if (status != STATUS_BAD_INPUT || is_required)
        return status;
    g_autofree char *key = g_strconcat(name, "_left_out", nullptr);
    report_paragraphs_add_text(report_add_paragraphs(explanation->report, key, "The %s analysis is omitted", name),
                               "%s", err->message);
    return STATUS_OK;
}

static bool has_relation(const ResultStore *store, const char *relation)
{
    const GPtrArray *jobs = result_store_get_jobs(store);
    for (size_t i = 0; i < jobs->len; i++)
        if (strcmp(((const JobResult *)jobs->pdata[i])->spec.relation, relation) == 0)
            return true;
    return false;
}

/* The three analyses of the frames paper, by default for its frame, link and relation. */
static Status run_paper_analyses(Explanation *explanation, Error *err)
{
    static const char PAPER_RELATION[] = "Temporal";
    DiscosweepExplain *options = &explanation->options;
    DiscosweepChoice *choice = &options->choice;
    TRY(run_optional_analysis(explanation, topic_explain_neighbours, "neighbours",
                              options->frame || options->word || options->top, err));
    options->frame = nullptr; /* it applies to the first analysis only */
    if (!choice->relation && !choice->jobs && has_relation(explanation->loader->store, PAPER_RELATION))
        choice->relation = PAPER_RELATION;
    TRY(run_optional_analysis(explanation, topic_explain_attention, "attention", choice->model || choice->jobs, err));
    return topic_explain_occurrence(explanation, err);
}

/* The first is the default. */
static const Topic TOPICS[] = {
    {"paper", "Analyses of the frame models",
     OPTION_FRAME | OPTION_WORD | OPTION_TOP | OPTION_LINK | OPTION_RELATION | OPTION_MODEL, run_paper_analyses},
    {"pair", "Attention on one pair", OPTION_PAIR | OPTION_TOP | OPTION_RELATION | OPTION_MODEL | OPTION_MEAN,
     topic_explain_pair},
    {"neighbours", "Frames among word vectors", OPTION_FRAME | OPTION_WORD | OPTION_TOP, topic_explain_neighbours},
    {"attention", "Attention on linked frames",
     OPTION_FRAME | OPTION_LINK | OPTION_RELATION | OPTION_MODEL | OPTION_MEAN, topic_explain_attention},
    {"occurrence", "Linked frames in the corpus", OPTION_FRAME | OPTION_LINK | OPTION_RELATION,
     topic_explain_occurrence},
    {"transe", "TransE link prediction", 0, topic_explain_transe},
    {"vectors", "", OPTION_RELATION | OPTION_MODEL, nullptr},
};

/* A nullptr `name` selects the default. */
static Status parse_topic(const char *name, const Topic **topic, Error *err)
{
    const char *names[G_N_ELEMENTS(TOPICS) + 1] = {};
    for (size_t i = 0; i < G_N_ELEMENTS(TOPICS); i++)
        names[i] = TOPICS[i].name;
    uint32_t index = 0;
    if (name)
        TRY(explanation_parse_name(names, "topic", g_ascii_strcasecmp(name, "neighbors") == 0 ? "neighbours" : name,
                                   &index, err));
    *topic = &TOPICS[index];
    return STATUS_OK;
}

static Status check_options(const Topic *topic, const DiscosweepExplain *options, Error *err)
{
    const struct {
        const char *name;
        TopicOption option;
        bool is_specified;
    } flags[] = {
        {"id", OPTION_PAIR, options->pair.id},
        {"arg1", OPTION_PAIR, options->pair.arg1},
        {"arg2", OPTION_PAIR, options->pair.arg2},
        {"frames1", OPTION_PAIR, options->pair.frames1},
        {"frames2", OPTION_PAIR, options->pair.frames2},
        {"frame", OPTION_FRAME, options->frame},
        {"word", OPTION_WORD, options->word},
        {"top", OPTION_TOP, options->top},
        {"link", OPTION_LINK, options->link},
        {"parent-in", OPTION_LINK, options->parent_in},
        {"relation", OPTION_RELATION, options->choice.relation},
        {"model", OPTION_MODEL, options->choice.model},
        {"job", OPTION_MODEL, options->choice.jobs},
        {"mean", OPTION_MEAN, options->choice.mean},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (flags[i].is_specified && !(topic->accepted_options & flags[i].option))
            return INPUT_ERROR(err,
                               "topic \"%s\" does not accept --%s; remove it, or see \"discosweep explain --help\"",
                               topic->name, flags[i].name);
    return STATUS_OK;
}

Status explain_run_topic(const char *results_path, const ModelRegistry *registry, const DiscosweepExplain *options,
                         FILE *out, Error *err)
{
    const Topic *topic;
    TRY(parse_topic(options->topic, &topic, err));
    TRY(check_options(topic, options, err));
    g_autoptr(Explanation) explanation = nullptr;
    TRY(explanation_open(results_path, registry, options, topic->title, &explanation, err));
    if (!topic->explain)
        return topic_export_frame_vectors(explanation, out, err);
    g_autoptr(GString) output = g_string_new(nullptr);
    TRY(report_render(explanation->report, options->format, output,
                      err)); /* rejects a bad format before the analysis */
    g_string_truncate(output, 0);
    TRY(topic->explain(explanation, err));
    explanation->report->stream = out;
    TRY(report_render(explanation->report, options->format, output, err));
    fputs(output->str, out);
    return STATUS_OK;
}
