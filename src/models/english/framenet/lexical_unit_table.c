#include "models/english/framenet/lexical_unit_table.h"

#include <string.h>

#include "data/corpus/tokeniser.h"

constexpr size_t MAX_UNIT_NAME_BYTES = 200;

typedef struct LexicalUnitReader {
    const FrameNet *framenet;
    GArray *units;
    GStringChunk *strings;
} LexicalUnitReader;

/* Returns the text from `name` to `end` without its bracketed parts, stored in `strings`. Round brackets enclose words
   that accompany the unit, and square brackets a hint at its sense. */
static const char *extract_lemma(const char *name, const char *end, GStringChunk *strings)
{
    g_autoptr(GString) unbracketed = g_string_new("");
    g_autoptr(GString) lemma = g_string_new("");
    for (int depth = 0; name < end; name++) {
        depth += *name == '(' || *name == '[';
        if (depth == 0)
            g_string_append_c(unbracketed, *name == '_' ? ' ' : *name);
        depth -= depth > 0 && (*name == ')' || *name == ']');
    }
    tokeniser_normalise_whitespace(lemma, unbracketed->str);
    return g_string_chunk_insert(strings, lemma->str);
}

static Status on_unit_element(void *context, const char *element, XmlAttributes attributes, Error *err)
{
    LexicalUnitReader *reader = context;
    if (strcmp(element, "lu") != 0)
        return STATUS_OK;
    LexicalUnit unit = {};
    TRY(xml_require_attribute(attributes, "name", &unit.name, err));
    if (strlen(unit.name) > MAX_UNIT_NAME_BYTES)
        return INPUT_ERROR(err, "lexical unit name exceeds the limit of %zu bytes; shorten it", MAX_UNIT_NAME_BYTES);
    TRY(framenet_require_frame_attribute(reader->framenet, attributes, "frameName", &unit.frame_index, err));
    if (xml_find_attribute(attributes, "numAnnotInstances"))
        TRY(xml_require_integer_attribute(attributes, "numAnnotInstances", &unit.example_count, err));
    if (xml_find_attribute(attributes, "ID"))
        TRY(xml_require_integer_attribute(attributes, "ID", &unit.id, err));
    unit.name = g_string_chunk_insert(reader->strings, unit.name);
    const char *dot = strrchr(unit.name, '.');
    if (!dot)
        return INPUT_ERROR(err, "lexical unit \"%s\" has no part of speech; add a suffix, as in sleep.v", unit.name);
    unit.lemma = extract_lemma(unit.name, dot, reader->strings);
    unit.pos_tag = dot + 1;
    g_array_append_val(reader->units, unit);
    return STATUS_OK;
}

static int compare_by_frame_and_name(const void *left, const void *right)
{
    const LexicalUnit *a = left, *b = right;
    if (a->frame_index != b->frame_index)
        return a->frame_index < b->frame_index ? -1 : 1;
    return strcmp(a->name, b->name);
}

Status lexical_unit_table_read(const char *directory, const FrameNet *framenet, LexicalUnitTable **table, Error *err)
{
    g_autofree char *path = nullptr;
    g_autoptr(GArray) units = g_array_new(false, false, sizeof(LexicalUnit));
    g_autoptr(LexicalUnitTable) result = g_new0(LexicalUnitTable, 1);
    result->strings = g_string_chunk_new(1 << 16);
    TRY(framenet_require_path(directory, "luIndex.xml", &path, err));
    LexicalUnitReader reader = {framenet, units, result->strings};
    TRY(xml_read_file(path, &(XmlVisitor){.on_element = on_unit_element}, &reader, err));
    if (units->len == 0)
        return INPUT_ERROR(err, "%s: no <lu> element; use the file from a FrameNet release", path);
    g_array_sort(units, compare_by_frame_and_name);
    result->units = g_array_steal(units, &result->unit_count);
    *table = g_steal_pointer(&result);
    return STATUS_OK;
}

void lexical_unit_table_free(LexicalUnitTable *table)
{
    if (!table)
        return;
    g_free(table->units);
    g_string_chunk_free(table->strings);
    g_free(table);
}

/* Returns the index of the first unit whose frame index is at least `frame_index`. */
static size_t find_lower_bound(const LexicalUnitTable *table, uint32_t frame_index)
{
    size_t low = 0;
    for (size_t high = table->unit_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->units[middle].frame_index < frame_index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const LexicalUnit *lexical_unit_table_get_frame_units(const LexicalUnitTable *table, uint32_t frame_index,
                                                      size_t *unit_count)
{
    size_t first_index = find_lower_bound(table, frame_index);
    *unit_count = find_lower_bound(table, frame_index + 1) - first_index;
    return table->units + first_index;
}
