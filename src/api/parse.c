#include "discosweep/parse.h"

#include <string.h>

#include "core/base/string_util.h"
#include "data/corpus/corpus_source.h"
#include "models/japanese/syntax/parser_evaluation.h"
#include "models/japanese/syntax/unlabelled_text.h"

/* The state of one call. Each output format sets only the members that it requires. */
typedef struct ParseContext {
    MecabTagger *tagger;
    ArrayMap *parser_weights;
    DependencyParser *parser;
    DependencyTree *tree;
    FILE *output;
} ParseContext;

static void clear_parse_context(ParseContext *context)
{
    dependency_parser_free(context->parser);
    array_map_free(context->parser_weights);
    mecab_tagger_free(context->tagger);
    dependency_tree_free(context->tree);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ParseContext, clear_parse_context)

static Status train_parser(ParseContext *context, const DiscosweepParsing *options, Error *err)
{
    if (!options->treebank)
        return INPUT_ERROR(err, "training the parser requires a treebank; specify one with --treebank");
    TRY(mecab_tagger_open(options->dictionary, &context->tagger, err));
    context->parser_weights = array_map_new();
    g_autoptr(GString) summary = g_string_new("");
    TRY(dependency_parser_train(options->treebank, context->tagger, context->parser_weights, "parser", summary, err));
    log_notice("%s", summary->str);
    return dependency_parser_load(context->parser_weights, "parser", context->tagger, &context->parser, err);
}

static Status print_sentence(void *data, const char *sentence, Error *)
{
    const ParseContext *context = data;
    fprintf(context->output, "%s\n", sentence);
    return STATUS_OK;
}

static Status print_words(void *data, const char *sentence, Error *err)
{
    const ParseContext *context = data;
    TRY(mecab_tagger_tag_sentence(context->tagger, sentence, strlen(sentence), nullptr, context->tree, err));
    for (size_t i = 0; i < context->tree->words->len; i++) {
        const TaggedWord *word = dependency_tree_get_word(context->tree, i);
        fprintf(context->output, "%s%.*s", i ? " " : "", (int)word->length, word->text);
    }
    putc('\n', context->output);
    return STATUS_OK;
}

static Status print_parse(void *data, const char *sentence, Error *err)
{
    const ParseContext *context = data;
    TRY(dependency_parser_parse_sentence(context->parser, sentence, strlen(sentence), context->tree, err));
    tree_file_write(context->tree, context->output);
    return STATUS_OK;
}

/* Sets `*print` to the printer of the format that `options` select, and opens what it requires. */
static Status open_printer(ParseContext *context, const DiscosweepParsing *options, SentenceVisitor **print, Error *err)
{
    const char *format = options->format ? options->format : options->treebank ? "trees" : "words";
    if (g_ascii_strcasecmp(format, "trees") == 0) {
        *print = print_parse;
        return train_parser(context, options, err);
    }
    if (g_ascii_strcasecmp(format, "words") == 0) {
        *print = print_words;
        return mecab_tagger_open(options->dictionary, &context->tagger, err);
    }
    if (g_ascii_strcasecmp(format, "sentences") == 0) {
        *print = print_sentence;
        return STATUS_OK;
    }
    return INPUT_ERROR(err, "invalid format \"%s\"; use sentences, words or trees", format);
}

/* Prints the text without the dialogues of the `held_out_pairs` in `pair_paths`. */
static Status print_text(const DiscosweepParsing *parsing, StringList pair_paths, HeldOutPairs held_out_pairs,
                         FILE *out, Error *err)
{
    g_auto(ParseContext) context = {.tree = dependency_tree_new(), .output = out};
    SentenceVisitor *print;
    TRY(open_printer(&context, parsing, &print, err));
    g_autoptr(GPtrArray) corpora = g_ptr_array_new_null_terminated(1, (GDestroyNotify)corpus_free, true);
    for (; *pair_paths; pair_paths++) {
        Corpus *corpus;
        CorpusSource source = {.path = *pair_paths, .is_untokenised = true};
        TRY(corpus_read(&source, &corpus, err));
        g_ptr_array_add(corpora, corpus);
    }
    UnlabelledCounts counts;
    TRY(unlabelled_text_read(parsing->text, (const Corpus *const *)corpora->pdata, held_out_pairs, print, &context,
                             &counts, err));
    g_autoptr(GString) summary = g_string_new("");
    unlabelled_text_format_counts(&counts, summary);
    log_notice("%s", summary->str);
    return STATUS_OK;
}

Status discosweep_parse(const DiscosweepParsing *parsing, FILE *out, Error *err)
{
    return print_text(parsing, STRING_LIST(parsing->without), HOLD_OUT_DEV_AND_TEST, out, err);
}

Status discosweep_parse_without_pairs(const DiscosweepParsing *parsing, const char *const *pair_paths, FILE *out,
                                      Error *err)
{
    if (parsing->without)
        return INPUT_ERROR(err, "--without cannot be combined with --without-all; remove one of them");
    return print_text(parsing, pair_paths, HOLD_OUT_ALL_PAIRS, out, err);
}

static Status print_tree(void *output, const DependencyTree *tree, Error *)
{
    tree_file_write(tree, output);
    return STATUS_OK;
}

Status discosweep_repair_trees(const char *trees, FILE *out, Error *err)
{
    TreeCounts counts = {};
    TRY(tree_file_read(trees, print_tree, out, &counts, err));
    log_notice("%zu trees, %zu of them repaired", counts.tree_count, counts.repaired_count);
    return STATUS_OK;
}

static void print_evaluation(const TreeCounts *counts, const ParserEvaluation *evaluation, FILE *output)
{
    double percent_per_arc = 100.0 / (double)MAX(evaluation->arc_count, 1);
    fprintf(output, "trees\t%zu\n", counts->tree_count);
    fprintf(output, "repaired\t%zu\n", counts->repaired_count);
    fprintf(output, "arcs\t%zu\n", evaluation->arc_count);
    fprintf(output, "head is next bunsetsu\t%.2f\n", (double)evaluation->adjacent_arc_count * percent_per_arc);
    fprintf(output, "head accuracy, gold bunsetsu\t%.2f\n", (double)evaluation->correct_arc_count * percent_per_arc);
    fprintf(output, "chunking F1, raw text\t%.2f\n", 100 * metrics_compute_for_class(evaluation->chunks).f1);
    fprintf(output, "arc F1, raw text\t%.2f\n", 100 * metrics_compute_for_class(evaluation->arcs).f1);
}

Status discosweep_evaluate_parser(const DiscosweepParsing *parsing, const char *split, FILE *out, Error *err)
{
    bool is_dev = g_ascii_strcasecmp(split, "dev") == 0;
    if (!is_dev && g_ascii_strcasecmp(split, "test") != 0)
        return INPUT_ERROR(err, "invalid split \"%s\"; use dev or test", split);
    if (parsing->treebank && g_file_test(parsing->treebank, G_FILE_TEST_IS_REGULAR))
        return INPUT_ERROR(err, "%s: a single file has no held-out trees; specify a directory with train and %s files",
                           parsing->treebank, split);
    g_auto(ParseContext) context = {};
    TRY(train_parser(&context, parsing, err));
    g_autoptr(Treebank) treebank = nullptr;
    TRY(treebank_read(parsing->treebank, is_dev ? SPLIT_DEV : SPLIT_TEST, &treebank, err));
    ParserEvaluation evaluation;
    TRY(parser_evaluation_compute(context.parser, context.tagger, treebank, &evaluation, err));
    print_evaluation(&treebank->counts, &evaluation, out);
    return STATUS_OK;
}
