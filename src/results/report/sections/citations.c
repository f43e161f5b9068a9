#include "results/report/sections/citations.h"

#include <string.h>

#include "results/report/sections/report_context.h"

/* Each table ends with an empty entry. */
typedef struct Entry {
    const char *key, *text;
} Entry;

static const Entry COMPONENTS[] = {
    {"word", "a network trained with Adam (Kingma and Ba, 2015) on the mean, minimum and maximum of each argument's "
             "word vectors, after Li and Kato"},
    {"frame", "attention over pairs of the arguments' FrameNet frames (Baker et al., 1998), embedded by TransE (Bordes "
              "et al., 2013), after Li and Kato"},
    {"bow", "a linear SVM (Fan et al., 2008) on each argument's bag of words"},
    {"cut", "a linear SVM (Fan et al., 2008) on the words next to the argument boundary"},
    {"centroid", "a linear SVM (Fan et al., 2008) on each argument's mean word vector"},
    {"rae", "a linear SVM (Fan et al., 2008) on the argument vectors of an unfolding recursive autoencoder (Socher et "
            "al., 2011), after Otsuka et al."},
    {"pool", "the pooled cosine similarities of the arguments' phrase vectors"},
    {"diff", "the differences of the arguments' mean phrase vectors"},
    {"transformer", "a fine-tuned pretrained encoder (Wolf et al., 2020)"},
    {}};

static const Entry METHODS[] = {{"holm", " (Holm, 1979)"},
                                {"benjamini_hochberg", " (Benjamini and Hochberg, 1995)"},
                                {"multi_bootstrap", " (Sellam et al., 2022)"},
                                {"aso", " (Dror et al., 2019)"},
                                {"outperform", " (Bouthillier et al., 2021)"},
                                {"replication", " (Dror et al., 2017)"},
                                {}};

/* The keys are the names that `make data` and the DISRPT shared tasks use. */
static const Entry CORPORA[] = {{"gdtb", "GDTB; Liu et al., 2024"},
                                {"eng.pdtb.gum", "GDTB; Liu et al., 2024"},
                                {"eng.pdtb.gentle", "GENTLE; Aoyama et al., 2023"},
                                {"ita.pdtb.luna", "LUNA; Tonelli et al., 2010"},
                                {"nld.rst.nldt", "Dutch Discourse Treebank; Redeker et al., 2012"},
                                {"spa.rst.sctb", "RST Spanish-Chinese Treebank; Cao et al., 2018"},
                                {}};

/* The keys are the citations, as they appear in the texts above. */
static const Entry REFERENCES[] = {
    {"Aoyama et al., 2023",
     "Aoyama, Behzad, Gessler, Levine, Lin, Liu, Peng, Zhu and Zeldes. 2023. GENTLE: A genre-diverse multilayer "
     "challenge set for English NLP and linguistic evaluation. LAW-XVII."},
    {"Baker et al., 1998", "Baker, Fillmore and Lowe. 1998. The Berkeley FrameNet project. COLING-ACL."},
    {"Benjamini and Hochberg, 1995",
     "Benjamini and Hochberg. 1995. Controlling the false discovery rate: a practical and powerful approach to "
     "multiple testing. Journal of the Royal Statistical Society B, 57(1)."},
    {"Bordes et al., 2013", "Bordes, Usunier, Garcia-Durán, Weston and Yakhnenko. 2013. Translating embeddings for "
                            "modeling multi-relational data. NIPS."},
    {"Bouthillier et al., 2021",
     "Bouthillier et al. 2021. Accounting for variance in machine learning benchmarks. MLSys."},
    {"Cao et al., 2018", "Cao, da Cunha and Iruskieta. 2018. The RST Spanish-Chinese Treebank. LAW-MWE-CxG."},
    {"Dror et al., 2017", "Dror, Baumer, Bogomolov and Reichart. 2017. Replicability analysis for natural language "
                          "processing: testing significance with multiple datasets. TACL, 5."},
    {"Dror et al., 2019",
     "Dror, Shlomov and Reichart. 2019. Deep dominance: how to properly compare deep neural models. ACL."},
    {"Fan et al., 2008",
     "Fan, Chang, Hsieh, Wang and Lin. 2008. LIBLINEAR: a library for large linear classification. JMLR, 9."},
    {"Holm, 1979",
     "Holm. 1979. A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics, 6(2)."},
    {"Kingma and Ba, 2015", "Kingma and Ba. 2015. Adam: a method for stochastic optimization. ICLR."},
    {"Li and Kato", "Li and Kato. FrameNet を利用した談話関係の認識 (Discourse relation recognition with FrameNet)."},
    {"Liu et al., 2024",
     "Liu, Aoyama, Scivetti, Zhu, Behzad, Levine, Lin, Tiwari and Zeldes. 2024. GDTB: genre diverse data for English "
     "shallow discourse parsing across modalities, text types, and domains. EMNLP."},
    {"Otsuka et al",
     "Otsuka, Hirano, Miyazaki, Higashinaka, Makino and Matsuo. Recursive AutoEncoder を用いた文間の接続関係推定 "
     "(Relation recognition between sentences with a recursive autoencoder)."},
    {"Redeker et al., 2012", "Redeker, Berzlánovich, van der Vliet, Bouma and Egg. 2012. Multi-layer discourse "
                             "annotation of a Dutch text corpus. LREC."},
    {"Sellam et al., 2022", "Sellam et al. 2022. The MultiBERTs: BERT reproductions for robustness analysis. ICLR."},
    {"Socher et al., 2011", "Socher, Huang, Pennington, Ng and Manning. 2011. Dynamic pooling and unfolding recursive "
                            "autoencoders for paraphrase detection. NIPS."},
    {"Tonelli et al., 2010", "Tonelli, Riccardi, Prasad and Joshi. 2010. Annotation of discourse relations for "
                             "conversational spoken dialogs. LREC."},
    {"Wolf et al., 2020",
     "Wolf et al. 2020. Transformers: state-of-the-art natural language processing. EMNLP System Demonstrations."},
    {}};

static const char *find_text(const Entry *entries, const char *key)
{
    while (entries->key && !g_str_equal(entries->key, key))
        entries++;
    return entries->text;
}

const char *citations_describe_component(const char *name)
{
    return find_text(COMPONENTS, name);
}

const char *citations_format_method(const char *name)
{
    const char *text = find_text(METHODS, name);
    return text ? text : "";
}

const char *citations_identify_corpus(const char *path)
{
    g_autofree char *file_name = g_path_get_basename(path);
    for (const Entry *entry = CORPORA; entry->key; entry++)
        if (g_str_has_prefix(file_name, entry->key) && strchr("._", file_name[strlen(entry->key)]))
            return entry->text;
    return nullptr;
}

void section_add_references(Report *report, const char *methods_text)
{
    ReportParagraphs *paragraphs = report_add_paragraphs(report, "references", "References");
    for (const Entry *entry = REFERENCES; entry->key; entry++)
        if (strstr(methods_text, entry->key))
            report_paragraphs_add_text(paragraphs, "%s", entry->text);
}
