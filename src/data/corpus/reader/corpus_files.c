#include "data/corpus/reader/corpus_files.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "data/corpus/reader/corpus_reader.h"

constexpr size_t MAX_SEARCH_DEPTH = 6;

typedef struct CorpusFileSearch {
    GPtrArray *paths[CORPUS_FILE_OTHER]; /* by kind */
    CorpusFileKind best_kind;
    size_t best_depth;
    bool has_ldc_files;              /* named *.pdtb */
    GHashTable *visited_directories; /* real paths, since symbolic links can form a cycle */
} CorpusFileSearch;

static bool is_conll_file_name(const char *name)
{
    return strcmp(name, "relations.json") == 0 || strcmp(name, "pdtb-data.json") == 0;
}

/* Returns the name of the file at `path` without its extension or, for a CoNLL file, the name of its directory. The
   caller frees the result with g_free. */
static char *get_stem(const char *path)
{
    g_autofree char *absolute_path = g_canonicalize_filename(path, nullptr);
    g_autofree char *directory = g_path_get_dirname(absolute_path), *name = g_path_get_basename(absolute_path);
    if (is_conll_file_name(name))
        return g_path_get_basename(directory);
    const char *extension = strrchr(name, '.');
    return g_strndup(name, extension ? (size_t)(extension - name) : strlen(name));
}

Split corpus_files_get_split(const char *path)
{
    g_autofree char *stem = get_stem(path);
    const char *last_word = stem + strlen(stem);
    while (last_word > stem && g_ascii_isalpha(last_word[-1]))
        last_word--;
    return split_parse_name(last_word);
}

/* `name` is the last component of `path`. */
static CorpusFileKind classify_file(const char *path, const char *name, bool is_in_gold_directory)
{
    g_autofree char *lower_name = g_ascii_strdown(name, -1);
    if (g_str_has_suffix(lower_name, ".rels"))
        return CORPUS_FILE_RELS;
    if (g_str_has_suffix(lower_name, ".pipe"))
        return CORPUS_FILE_PDTB2_PIPE;
    if (is_conll_file_name(name))
        return CORPUS_FILE_CONLL;
    bool is_table = g_str_has_suffix(lower_name, ".tsv") || g_str_has_suffix(lower_name, ".csv") ||
                    g_str_has_suffix(lower_name, ".jsonl");
    if (strcmp(lower_name, "pdtb2.csv") == 0 || (is_table && corpus_files_get_split(path) != SPLIT_NONE))
        return CORPUS_FILE_TABLE;
    return is_in_gold_directory ? CORPUS_FILE_PDTB3_GOLD : CORPUS_FILE_OTHER;
}

/* Returns whether `directory` is called "gold", or "ann" as the PDTB Annotator calls it, and has a sibling called
   "raw". If there are both, "gold" is the adjudicated version of "ann". */
static bool is_annotation_root(const char *directory)
{
    g_autofree char *raw_directory = g_canonicalize_filename("../raw", directory);
    g_autofree char *gold_directory = g_canonicalize_filename("../gold", directory);
    bool has_annotation_name =
        g_str_has_suffix(directory, "/gold") ||
        (g_str_has_suffix(directory, "/ann") && !g_file_test(gold_directory, G_FILE_TEST_IS_DIR));
    return has_annotation_name && g_file_test(raw_directory, G_FILE_TEST_IS_DIR);
}

static bool is_gold_directory(const char *directory)
{
    g_autofree char *absolute_path = g_canonicalize_filename(directory, nullptr);
    g_autofree char *parent = g_path_get_dirname(absolute_path);
    return is_annotation_root(absolute_path) || is_annotation_root(parent);
}

char *corpus_files_find_raw_text(const char *annotation_path)
{
    g_autofree char *path = g_canonicalize_filename(annotation_path, nullptr);
    for (StringList name = STRING_LIST("/gold/", "/ann/"); *name; name++) {
        const char *match = g_strrstr(path, *name);
        g_autofree char *raw_path =
            match ? g_strdup_printf("%.*s/raw/%s", (int)(match - path), path, match + strlen(*name)) : nullptr;
        if (raw_path && g_file_test(raw_path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&raw_path);
    }
    return nullptr;
}

static void search_directory(CorpusFileSearch *search, const char *directory, size_t depth)
{
    char *real_path = realpath(directory, nullptr);
    if (!real_path || !g_hash_table_add(search->visited_directories, real_path))
        return;
    bool is_gold = is_gold_directory(directory);
    g_auto(GStrv) names = directory_list_names(directory);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(directory, *name, nullptr);
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (depth < MAX_SEARCH_DEPTH)
                search_directory(search, path, depth + 1);
            continue;
        }
        CorpusFileKind kind = classify_file(path, *name, is_gold);
        search->has_ldc_files |= g_str_has_suffix(*name, ".pdtb");
        if (kind == CORPUS_FILE_OTHER)
            continue;
        g_ptr_array_add(search->paths[kind], g_steal_pointer(&path));
        if (depth < search->best_depth || (depth == search->best_depth && kind < search->best_kind)) {
            search->best_kind = kind;
            search->best_depth = depth;
        }
    }
}

/* Files that are named after splits must belong to one corpus, with one file for each split. If there are at least two,
   the other files are removed from `paths`: CoNLL's trial set or per-document files duplicate them or have no split. */
static Status select_split_files(const char *directory, GPtrArray *paths, Error *err)
{
    const char *path_by_split[SPLIT_NONE + 1] = {};
    size_t split_file_count = 0;
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        Split split = corpus_files_get_split(path);
        if (split != SPLIT_NONE && path_by_split[split])
            return INPUT_ERROR(err,
                               "%s: both %s and %s contain a %s split; specify the directory of one corpus, or one "
                               "file for each split",
                               directory, path_by_split[split], path, split_get_name(split));
        path_by_split[split] = path;
        split_file_count += split != SPLIT_NONE;
    }
    if (split_file_count < 2 || split_file_count == paths->len)
        return STATUS_OK;
    size_t ignored_count = paths->len - split_file_count;
    log_notice("%s: ignoring %zu file%s not named after a split, such as %s", directory, ignored_count,
               string_get_plural_suffix(ignored_count), path_by_split[SPLIT_NONE]);
    for (guint i = paths->len; i-- > 0;)
        if (corpus_files_get_split(paths->pdata[i]) == SPLIT_NONE)
            g_ptr_array_remove_index(paths, i);
    return STATUS_OK;
}

Status corpus_files_find(const char *directory, CorpusFiles *files, Error *err)
{
    g_autoptr(GHashTable) visited_directories = g_hash_table_new_full(g_str_hash, g_str_equal, free, nullptr);
    CorpusFileSearch search = {.best_depth = SIZE_MAX, .visited_directories = visited_directories};
    for (CorpusFileKind kind = 0; kind < CORPUS_FILE_OTHER; kind++)
        search.paths[kind] = g_ptr_array_new_with_free_func(g_free);
    search_directory(&search, directory, 0);
    *files = (CorpusFiles){search.best_kind, g_ptr_array_ref(search.paths[search.best_kind])};
    for (CorpusFileKind kind = 0; kind < CORPUS_FILE_OTHER; kind++)
        g_ptr_array_unref(search.paths[kind]);

    if (files->paths->len == 0 && search.has_ldc_files)
        return INPUT_ERROR(err, "%s: %s", directory, LDC_FORMAT_MESSAGE);
    if (files->paths->len == 0)
        return INPUT_ERROR(
            err,
            "%s: the directory contains no corpus; expected .rels or .pipe files, the directories gold/ (or ann/) "
            "and raw/, relations.json, or tables named train, dev and test",
            directory);
    bool has_file_per_document = files->kind == CORPUS_FILE_PDTB3_GOLD || files->kind == CORPUS_FILE_PDTB2_PIPE;
    return has_file_per_document ? STATUS_OK : select_split_files(directory, files->paths, err);
}

void corpus_files_clear(CorpusFiles *files)
{
    g_clear_pointer(&files->paths, g_ptr_array_unref);
}
