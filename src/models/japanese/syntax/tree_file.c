#include "models/japanese/syntax/tree_file.h"

#include <string.h>

#include "core/base/files.h"
#include "core/io/text_file.h"
#include "core/io/utf8.h"
#include "models/japanese/syntax/japanese_text.h"

#define SUPPORTED_FORMATS_HINT "use the output of knp -tab, cabocha -f1 or ginza"

static const char BUNSETSU_LABEL_KEY[] = "BunsetuBILabel=";

enum { CONLLU_ID, CONLLU_FORM, CONLLU_HEAD = 6, CONLLU_RELATION, CONLLU_MISC = 9, CONLLU_COLUMN_COUNT };
enum { KNP_POS_ID = 4, KNP_FIELD_COUNT = 11 };

/* CoNLL-U has arcs between words, which are converted to arcs between bunsetsu at the end of the sentence. */
typedef struct WordArc {
    int32_t head_word_index; /* negative for the root */
    int32_t bunsetsu_index;  /* of the dependent word */
    bool is_conjunct;
} WordArc;

typedef struct TreeFileReader {
    TreeVisitor *visit;
    void *context;
    TreeCounts *counts;
    GPtrArray *fields; /* of the current line */

    /* The current sentence. */
    DependencyTree *tree;
    GStringChunk *word_texts;
    size_t byte_count;
    GArray *word_arcs; /* WordArc; empty unless the sentence is in CoNLL-U */
} TreeFileReader;

/* Parses the integer at the start of `text`, and returns its end, or nullptr if there is none. */
static const char *parse_integer_prefix(const char *text, int32_t *integer)
{
    if (!g_ascii_isdigit(text[*text == '-']))
        return nullptr;
    char *end;
    int64_t value = g_ascii_strtoll(text, &end, 10);
    *integer = (int32_t)CLAMP(value, -INT32_MAX, INT32_MAX);
    return end;
}

static bool parse_integer(const char *text, int32_t *integer)
{
    const char *end = parse_integer_prefix(text, integer);
    return end && !*end;
}

/* Parses "* 2D" or "* 0 2D", where `marker` is '*' for a bunsetsu and '+' for one of KNP's smaller phrases. A word can
   also be * or +, so the complete pattern must match. */
static bool parse_phrase_line(const char *line, char marker, int32_t *head_index)
{
    const char *end = line[0] == marker && line[1] == ' ' ? parse_integer_prefix(line + 2, head_index) : nullptr;
    if (end && *end == ' ')
        end = parse_integer_prefix(end + 1, head_index);
    return end && g_ascii_isupper(*end);
}

static Status add_word(TreeFileReader *reader, const char *text, Error *err)
{
    if (!text[strspn(text, " ")])
        text = "　"; /* an ideographic space: a word must not be empty, and ASCII spaces separate words */
    size_t length = strlen(text);
    dependency_tree_add_word(reader->tree, (TaggedWord){g_string_chunk_insert(reader->word_texts, text), length, ""});
    reader->byte_count += length;
    if (reader->byte_count > MAX_JAPANESE_TEXT_BYTES)
        return INPUT_ERROR(err, "the sentence exceeds the limit of %zu bytes; split it, or add the missing EOS line",
                           MAX_JAPANESE_TEXT_BYTES);
    return STATUS_OK;
}

static Status read_conllu_word(TreeFileReader *reader, char *line, Error *err)
{
    utf8_split_fields(line, '\t', reader->fields);
    char **fields = (char **)reader->fields->pdata;
    if (reader->fields->len < CONLLU_COLUMN_COUNT)
        return INPUT_ERROR(err, "unrecognised tree format; " SUPPORTED_FORMATS_HINT);
    if (strpbrk(fields[CONLLU_ID], "-.")) /* a multiword token or an empty node */
        return STATUS_OK;
    int32_t id, head_id, expected_id = (int32_t)reader->word_arcs->len + 1;
    if (!parse_integer(fields[CONLLU_ID], &id) || id != expected_id)
        return INPUT_ERROR(err, "the ID column is \"%s\", expected %d; end each sentence with an empty line",
                           fields[CONLLU_ID], expected_id);
    if (!parse_integer(fields[CONLLU_HEAD], &head_id))
        return INPUT_ERROR(err,
                           "the HEAD column is \"%s\", expected an integer; run the parser, not only the tokeniser",
                           fields[CONLLU_HEAD]);
    const char *label = strstr(fields[CONLLU_MISC], BUNSETSU_LABEL_KEY);
    if (!label)
        return INPUT_ERROR(
            err, "the MISC column has no BunsetuBILabel; use GiNZA's output or a UD treebank with bunsetsu labels");
    if (id == 1 || label[strlen(BUNSETSU_LABEL_KEY)] == 'B')
        dependency_tree_add_bunsetsu(reader->tree, reader->tree->words->len, HEAD_ROOT);
    WordArc arc = {.head_word_index = head_id - 1,
                   .bunsetsu_index = (int32_t)reader->tree->bunsetsu->len - 1,
                   .is_conjunct = g_str_has_prefix(fields[CONLLU_RELATION], "conj")};
    g_array_append_val(reader->word_arcs, arc);
    return add_word(reader, fields[CONLLU_FORM], err);
}

/* Splits `line` in place, and returns whether its fields are those of a KNP word. */
static bool split_knp_word(char *line, GPtrArray *fields)
{
    utf8_split_fields(line, ' ', fields);
    int32_t pos_id;
    return fields->len >= KNP_FIELD_COUNT && parse_integer(fields->pdata[KNP_POS_ID], &pos_id);
}

/* Returns whether the part of speech, its subtype, the conjugation type and the form each have a numeric id. */
static bool has_all_knp_ids(const GPtrArray *fields)
{
    int32_t id;
    for (size_t i = KNP_POS_ID; i < KNP_FIELD_COUNT; i += 2)
        if (!parse_integer(fields->pdata[i], &id))
            return false;
    return true;
}

static Status read_knp_word(TreeFileReader *reader, char *line, Error *err)
{
    /* A backslash escapes a space, unless it is itself the word. A tab stands for that space, since `line` has none. */
    if (strstr(line, "\\ ")) {
        g_autoptr(GString) unescaped = g_string_new(line);
        g_string_replace(unescaped, "\\ ", "\t", 0);
        if (split_knp_word(unescaped->str, reader->fields) && has_all_knp_ids(reader->fields))
            return add_word(reader, g_strdelimit(reader->fields->pdata[0], "\t", ' '), err);
    }
    if (g_str_has_prefix(line, "\\  ") || g_str_has_prefix(line, "  "))
        return add_word(reader, " ", err);
    bool is_word = split_knp_word(line, reader->fields);
    char **fields = (char **)reader->fields->pdata;
    if (is_word)
        return add_word(reader, fields[0], err);
    if (reader->fields->len > KNP_FIELD_COUNT && strcmp(fields[0], "@") == 0) /* another analysis of the last word */
        return STATUS_OK;
    return INPUT_ERROR(
        err,
        "invalid word line: expected KNP's %d fields, with any space in a word escaped, or CaboCha's tab after "
        "the word; correct or remove the sentence",
        KNP_FIELD_COUNT);
}

static Status check_last_bunsetsu(const DependencyTree *tree, Error *err)
{
    size_t bunsetsu_count = tree->bunsetsu->len;
    if (bunsetsu_count && dependency_tree_get_bunsetsu(tree, bunsetsu_count - 1)->first_word_index == tree->words->len)
        return INPUT_ERROR(err, "the preceding bunsetsu has no word; correct or remove the sentence");
    return STATUS_OK;
}

/* Reads a `line` that is not blank and does not end a sentence. The format is detected for each sentence: KNP and
   CaboCha start with a bunsetsu line, and CoNLL-U starts with a word. */
static Status read_sentence_line(TreeFileReader *reader, char *line, Error *err)
{
    DependencyTree *tree = reader->tree;
    bool is_first_line = !tree->bunsetsu->len, is_conllu = reader->word_arcs->len > 0;
    if (g_str_has_prefix(line, "#! ") || (is_first_line && (*line == '#' || g_str_has_prefix(line, ";;"))))
        return STATUS_OK;
    int32_t head_index;
    if (!is_conllu && parse_phrase_line(line, '*', &head_index)) {
        TRY(check_last_bunsetsu(tree, err));
        dependency_tree_add_bunsetsu(tree, tree->words->len, head_index);
        return STATUS_OK;
    }
    if (is_conllu || is_first_line)
        return read_conllu_word(reader, line, err);
    if (parse_phrase_line(line, '+', &head_index))
        return STATUS_OK;
    char *tab = strchr(line, '\t');
    if (!tab)
        return read_knp_word(reader, line, err);
    *tab = '\0';
    return add_word(reader, line, err);
}

/* Gives each bunsetsu of `tree` the head of its last word that depends on another bunsetsu. UD attaches all conjuncts
   to the first one. They are converted to a chain in which each depends on the next, and the last has the first one's
   head. Returns whether any conjunct was converted. */
static bool convert_word_arcs(DependencyTree *tree, const GArray *word_arcs)
{
    const WordArc *arcs = (const WordArc *)word_arcs->data;
    int32_t bunsetsu_count = (int32_t)tree->bunsetsu->len;
    g_autofree int32_t *last_conjuncts = g_new(int32_t, bunsetsu_count); /* indexed by the first conjunct */
    bool has_conjuncts = false;
    for (int32_t i = 0; i < bunsetsu_count; i++) {
        Bunsetsu *bunsetsu = dependency_tree_get_bunsetsu(tree, i);
        int32_t head_index = i;
        bool is_conjunct = false;
        for (size_t word_index = dependency_tree_get_bunsetsu_end(tree, i);
             head_index == i && word_index-- > bunsetsu->first_word_index;) {
            int32_t head_word_index = arcs[word_index].head_word_index;
            head_index = head_word_index < 0                         ? HEAD_ROOT
                         : head_word_index < (int32_t)word_arcs->len ? arcs[head_word_index].bunsetsu_index
                                                                     : bunsetsu_count;
            is_conjunct = arcs[word_index].is_conjunct;
        }
        last_conjuncts[i] = i;
        if (is_conjunct && head_index >= 0 && head_index < i) {
            Bunsetsu *previous_conjunct = dependency_tree_get_bunsetsu(tree, last_conjuncts[head_index]);
            last_conjuncts[head_index] = i;
            head_index = previous_conjunct->head_index;
            previous_conjunct->head_index = i;
            has_conjuncts = true;
        }
        bunsetsu->head_index = head_index;
    }
    return has_conjuncts;
}

static Status finish_sentence(TreeFileReader *reader, Error *err)
{
    if (!reader->tree->bunsetsu->len)
        return STATUS_OK;
    TRY(check_last_bunsetsu(reader->tree, err));
    bool has_conjuncts = reader->word_arcs->len && convert_word_arcs(reader->tree, reader->word_arcs);
    reader->counts->tree_count++;
    reader->counts->repaired_count += dependency_tree_repair(reader->tree) || has_conjuncts;
    TRY(reader->visit(reader->context, reader->tree, err));
    dependency_tree_clear(reader->tree);
    g_array_set_size(reader->word_arcs, 0);
    g_string_chunk_clear(reader->word_texts);
    reader->byte_count = 0;
    return STATUS_OK;
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t")];
}

/* `line` is nullptr at the end of the file. A blank line ends a sentence only in CoNLL-U. */
static Status read_line(TreeFileReader *reader, char *line, Error *err)
{
    if (line && !is_blank(line)) {
        bool is_sentence_end = g_str_has_prefix(line, "EOS") && is_blank(line + strlen("EOS"));
        return is_sentence_end ? finish_sentence(reader, err) : read_sentence_line(reader, line, err);
    }
    if (reader->word_arcs->len)
        return finish_sentence(reader, err);
    if (!line && reader->tree->bunsetsu->len)
        return INPUT_ERROR(err, "the file ends inside a sentence; it is truncated, or its last EOS line is missing");
    return STATUS_OK;
}

static Status read_file(TreeFileReader *reader, const char *path, Error *err)
{
    g_autoptr(TextFile) file = nullptr;
    TRY(text_file_open(path, &file, err));
    char *line;
    do {
        TRY(text_file_read_line(file, &line, err));
        Status status = read_line(reader, line, err);
        if (status != STATUS_OK) {
            error_add_prefix(err, "%s:%zu: ", text_file_get_name(file), text_file_get_line_number(file));
            return status;
        }
    } while (line);
    return STATUS_OK;
}

char **tree_file_list_paths(const char *path)
{
    return directory_find_files(path, (const char *const[]){".knp", ".cabocha", ".conllu", nullptr});
}

Status tree_file_read(const char *path, TreeVisitor *visit, void *context, TreeCounts *counts, Error *err)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_autoptr(DependencyTree) tree = dependency_tree_new();
    g_autoptr(GStringChunk) word_texts = g_string_chunk_new(1024);
    g_autoptr(GArray) word_arcs = g_array_new(false, false, sizeof(WordArc));
    TreeFileReader reader = {.visit = visit,
                             .context = context,
                             .counts = counts,
                             .fields = fields,
                             .tree = tree,
                             .word_texts = word_texts,
                             .word_arcs = word_arcs};
    g_auto(GStrv) file_paths = tree_file_list_paths(path);
    for (char **file_path = file_paths; *file_path; file_path++)
        TRY(read_file(&reader, *file_path, err));
    if (!counts->tree_count)
        return INPUT_ERROR(err, "%s: no dependency trees found; " SUPPORTED_FORMATS_HINT, path);
    return STATUS_OK;
}

void tree_file_write(const DependencyTree *tree, FILE *output)
{
    for (size_t i = 0; i < tree->bunsetsu->len; i++) {
        const Bunsetsu *bunsetsu = dependency_tree_get_bunsetsu(tree, i);
        fprintf(output, "* %zu %dD\n", i, bunsetsu->head_index);
        size_t end_index = dependency_tree_get_bunsetsu_end(tree, i);
        for (size_t word_index = bunsetsu->first_word_index; word_index < end_index; word_index++) {
            const TaggedWord *word = dependency_tree_get_word(tree, word_index);
            fwrite(word->text, 1, word->length, output);
            putc('\t', output);
            fputs(*word->features ? word->features : "*", output);
            putc('\n', output);
        }
    }
    fputs("EOS\n", output);
}
