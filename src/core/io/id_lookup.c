#include "core/io/id_lookup.h"

#include <math.h>
#include <string.h>

/* From here on, several integers have the same double. */
constexpr double MIN_INEXACT_INTEGER = 0x1p53;

struct IdLookup {
    const Vocabulary *ids;
    GHashTable *indices_by_value; /* double -> index, or VOCABULARY_ABSENT if ambiguous; built at the first use */
};

IdLookup *id_lookup_new(const Vocabulary *ids)
{
    return g_memdup2(&(IdLookup){.ids = ids}, sizeof(IdLookup));
}

void id_lookup_free(IdLookup *lookup)
{
    if (lookup && lookup->indices_by_value)
        g_hash_table_unref(lookup->indices_by_value);
    g_free(lookup);
}

static bool parse_value(const char *id, double *value)
{
    char *end;
    *value = g_ascii_strtod(id, &end) + 0.0; /* -0 becomes 0 */
    return end > id && !*end && !strpbrk(id, "xX") && fabs(*value) < MIN_INEXACT_INTEGER;
}

static GHashTable *index_values(const char *const *ids)
{
    GHashTable *indices = g_hash_table_new_full(g_double_hash, g_double_equal, g_free, nullptr);
    for (uint32_t i = 0; ids[i]; i++) {
        double value;
        if (parse_value(ids[i], &value))
            g_hash_table_insert(indices, g_memdup2(&value, sizeof value),
                                GUINT_TO_POINTER(g_hash_table_contains(indices, &value) ? VOCABULARY_ABSENT : i));
    }
    return indices;
}

uint32_t id_lookup_find_index(IdLookup *lookup, const char *id)
{
    uint32_t index = vocabulary_find_word(lookup->ids, id);
    double value;
    if (index != VOCABULARY_ABSENT || !parse_value(id, &value))
        return index;
    if (!lookup->indices_by_value)
        lookup->indices_by_value = index_values(vocabulary_get_words(lookup->ids));
    void *entry;
    return g_hash_table_lookup_extended(lookup->indices_by_value, &value, nullptr, &entry) ? GPOINTER_TO_UINT(entry)
                                                                                           : VOCABULARY_ABSENT;
}
