#include "discosweep/embed.h"

#include "api/builtin_models.h"
#include "workflows/explain/sentence_embedding.h"

Status discosweep_embed(const char *results, const DiscosweepChoice *choice, const char *sentences, bool full,
                        FILE *out, Error *err)
{
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    EmbeddingOptions options = {.results_path = results,
                                .choice = choice ? choice : &(const DiscosweepChoice){},
                                .sentences_path = sentences,
                                .includes_vectors = full};
    return sentence_embedding_write_table(&options, registry, out, err);
}
