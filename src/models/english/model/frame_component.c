#include "models/english/model/frame_component.h"

#include <string.h>

#include "core/schema/hdf5_paths.h"
#include "models/english/model/frame_encoder.h"
#include "models/english/model/frame_source.h"
#include "models/english/model/transe.h"
#include "models/training/network_learner.h"

/* The prefix of the frame lists in the shared data. */
#define FRAME_LISTS "frames"
/* The key of the FrameInputIds in InputContext.cache. */
constexpr char INPUT_IDS_CACHE_KEY[] = "frame input ids";

typedef struct FrameInputIds {
    ContentId framenet_id, frames_id;
} FrameInputIds;

typedef struct FrameIndexer {
    const Vocabulary *frame_names;
    Ablation ablation;
} FrameIndexer;

/* Omits frames that are not in `frame_names`. An argument with no remaining frame gets the placeholder index. */
static void append_frame_indices(void *user_data, const Pair *pair, size_t argument_index, GArray *items)
{
    const FrameIndexer *indexer = user_data;
    const Vocabulary *frame_names = indexer->frame_names;
    g_autofree char *text =
        g_strdup(indexer->ablation.is_argument_removed[argument_index] ? "" : pair->frames[argument_index]);
    size_t initial_length = items->len;
    for (char *remainder = text, *name; (name = strsep(&remainder, " "));) {
        uint32_t frame_index = vocabulary_find_word(frame_names, name);
        if (frame_index != VOCABULARY_ABSENT)
            g_array_append_val(items, frame_index);
    }
    if (items->len == initial_length) {
        uint32_t placeholder_index = (uint32_t)vocabulary_get_size(frame_names);
        g_array_append_val(items, placeholder_index);
    }
}

static void store_frame_lists(InputContext *context, const FrameNet *framenet)
{
    argument_lists_store_arrays(context->shared_data, FRAME_LISTS, input_context_get_corpus(context),
                                append_frame_indices, &(FrameIndexer){framenet->frames, context->ablation});
}

ArgumentLists frame_component_get_frames(const ArrayMap *shared_data)
{
    return argument_lists_wrap_arrays(shared_data, FRAME_LISTS);
}

ContentId frame_component_compute_frames_id(const ArrayMap *shared_data)
{
    return content_id_from_hash(array_map_hash_prefix(0, shared_data, FRAME_LISTS "/"));
}

/* Adds `framenet` to `shared_data` under "shared/ID/", and returns the hash that the id is made from. */
static uint64_t store_framenet(ArrayMap *shared_data, const FrameNet *framenet)
{
    ArrayMap *arrays = array_map_new();
    array_map_take_ownership(shared_data, arrays, (GDestroyNotify)array_map_free);
    array_map_put_strings(arrays, "frames", vocabulary_get_words(framenet->frames),
                          vocabulary_get_size(framenet->frames));
    array_map_put_strings(arrays, "relations", vocabulary_get_words(framenet->relations),
                          vocabulary_get_size(framenet->relations));
    array_map_put_array(arrays, "triples", ARRAY_U32, framenet->triple_count, 3, framenet->triples);
    uint64_t hash = array_map_hash_prefix(0, arrays, "");
    array_map_link_prefix(shared_data, shared_array_get_path(content_id_from_hash(hash), ""), arrays, "");
    return hash;
}

/* Takes ownership of `frames` and `relations`, and copies `triples`. */
static FrameNet *build_framenet(Vocabulary *frames, Vocabulary *relations, const Array *triples)
{
    return framenet_new(frames, relations, g_memdup2(triples->data, triples->byte_count), triples->row_count);
}

static Status check_triples(const InputContext *context, ContentId id, const FrameNet *framenet, Error *err)
{
    size_t frame_count = vocabulary_get_size(framenet->frames);
    size_t relation_count = vocabulary_get_size(framenet->relations);
    if (frame_count == 0 || relation_count < FRAMENET_GRAPH_RELATION_COUNT)
        return INPUT_ERROR(err,
                           "%s: /" PATH_SHARED "/%s has %zu frames and %zu relations, expected at least 1 and %zu; "
                           "the results file is corrupt",
                           context->results_path, id.text, frame_count, relation_count, FRAMENET_GRAPH_RELATION_COUNT);
    for (size_t i = 0; i < framenet->triple_count; i++) {
        FrameTriple triple = framenet->triples[i];
        if (triple.parent >= frame_count || triple.child >= frame_count || triple.relation >= relation_count)
            return INPUT_ERROR(err,
                               "%s: row %zu of /%s is (%u, %u, %u), which is out of range for %zu frames and %zu "
                               "relations; the results file is corrupt",
                               context->results_path, i, shared_array_get_path(id, "triples"), triple.parent,
                               triple.relation, triple.child, frame_count, relation_count);
    }
    return STATUS_OK;
}

Status frame_component_load_framenet(InputContext *context, const JobSpec *spec, FrameNet **framenet, Error *err)
{
    ContentId id = job_spec_get_input_id(spec, "framenet");
    g_autoptr(Vocabulary) frames = nullptr, relations = nullptr;
    const Array *triples;
    TRY(input_context_load_vocabulary(context, id, "frames", &frames, err));
    TRY(input_context_load_vocabulary(context, id, "relations", &relations, err));
    TRY(input_context_require_shared_array(context, id, "triples", ARRAY_U32, ANY_EXTENT, 3, &triples, err));
    g_autoptr(FrameNet) loaded = build_framenet(g_steal_pointer(&frames), g_steal_pointer(&relations), triples);
    TRY(check_triples(context, id, loaded, err));
    *framenet = g_steal_pointer(&loaded);
    return STATUS_OK;
}

/* Reads FrameNet and the corpus's frames into the shared data, and records both as inputs. */
static Status read_inputs(const ModelComponent *component, InputContext *context, FrameInputIds *ids, Error *err)
{
    const char *directory;
    TRY(input_context_require_path(context, "framenet", nullptr, component->name, &directory, err));
    g_autoptr(FrameNet) framenet = nullptr;
    TRY(framenet_read(directory, &framenet, err));
    FrameSource source;
    TRY(frame_source_annotate_training_corpus(context, framenet, directory, &source, err));
    store_frame_lists(context, framenet);

    uint64_t framenet_hash = store_framenet(context->shared_data, framenet);
    *ids =
        (FrameInputIds){content_id_from_hash(framenet_hash), frame_component_compute_frames_id(context->shared_data)};
    input_context_record_input(context, INPUT_DATA, "framenet", framenet_hash, directory);
    frame_source_record_input(context, source, content_id_to_hash(ids->frames_id));
    return STATUS_OK;
}

static Status prepare_inputs(const ModelComponent *component, InputContext *context, JobSpec *spec, Error *err)
{
    FrameInputIds *ids = g_datalist_get_data(&context->cache, INPUT_IDS_CACHE_KEY);
    if (!ids) {
        FrameInputIds new_ids;
        TRY(read_inputs(component, context, &new_ids, err));
        ids = g_memdup2(&new_ids, sizeof new_ids);
        g_datalist_set_data_full(&context->cache, INPUT_IDS_CACHE_KEY, ids, g_free);
    }
    job_spec_set_input_id(spec, "framenet", ids->framenet_id);
    job_spec_set_input_id(spec, "frames", ids->frames_id);
    return STATUS_OK;
}

static Status restore_inputs(const ModelComponent *, InputContext *context, const JobSpec *spec, Error *err)
{
    /* All jobs of one results file use the same FrameNet release, so they can share one set of frame lists. */
    if (argument_lists_are_stored(context->shared_data, FRAME_LISTS))
        return input_context_require_shared_array(context, job_spec_get_input_id(spec, "framenet"), "frames",
                                                  ARRAY_STRING, ANY_EXTENT, 0, nullptr, err);
    g_autoptr(FrameNet) framenet = nullptr;
    TRY(frame_component_load_framenet(context, spec, &framenet, err));
    TRY(frame_source_annotate_new_corpus(context, framenet, err));
    store_frame_lists(context, framenet);
    return STATUS_OK;
}

static size_t count_framenet_frames(const Job *job)
{
    return job_get_shared_array(job, "framenet", "frames")->row_count;
}

static Status train_transe(const Job *job, ArrayMap *arrays, Error *)
{
    g_autoptr(FrameNet) framenet =
        build_framenet(vocabulary_new_from_array(job_get_shared_array(job, "framenet", "frames")),
                       vocabulary_new_from_array(job_get_shared_array(job, "framenet", "relations")),
                       job_get_shared_array(job, "framenet", "triples"));
    TranseGraph graph = transe_get_graph(framenet);
    size_t dim = job_get_size_setting(job, "frame_dim");
    float *frames = array_map_allocate_array(arrays, "frame_vectors", ARRAY_F32, graph.frame_count, dim);
    float *relations = array_map_allocate_array(arrays, "relation_vectors", ARRAY_F32, graph.relation_count, dim);
    transe_train_embeddings(graph, job_get_size_setting(job, "transe_epochs"), (uint64_t)job->spec->seed,
                            matrix_wrap_array(frames, graph.frame_count, dim),
                            matrix_wrap_array(relations, graph.relation_count, dim));
    return STATUS_OK;
}

static Status validate_transe(const Job *job, ArrayMap *arrays, Error *err)
{
    size_t dim = job_get_size_setting(job, "frame_dim");
    TRY(array_map_require_array(arrays, "frame_vectors", ARRAY_F32, count_framenet_frames(job), dim, nullptr, err));
    return array_map_require_array(arrays, "relation_vectors", ARRAY_F32, FRAMENET_GRAPH_RELATION_COUNT, dim, nullptr,
                                   err);
}

static ResourceEstimate estimate_resources(const ModelComponent *, const Job *job)
{
    constexpr double SECONDS_PER_OPERATION = 5e-11;
    size_t dim = job_get_size_setting(job, "frame_dim"), attention_dim = job_get_size_setting(job, "attention");
    size_t frame_count = count_framenet_frames(job);
    size_t occurrence_count = argument_lists_count_items(frame_component_get_frames(job->shared_data), job->pair_count);
    double frames_per_pair = (double)occurrence_count / (double)job->pair_count;
    double operation_count = network_learner_estimate_example_count(job) * frames_per_pair * (double)attention_dim *
                             (frames_per_pair * 3 + (double)dim);
    double weight_bytes = (double)((3 * dim + 2) * attention_dim * sizeof(float));
    double table_bytes = (double)(frame_count * (4 * dim + 4 * attention_dim) * sizeof(float));
    ResourceEstimate branch = network_learner_estimate_branch(job, 3 * dim, true);
    return (ResourceEstimate){.seconds = branch.seconds + operation_count * SECONDS_PER_OPERATION,
                              .weight_bytes = branch.weight_bytes + weight_bytes,
                              .memory_bytes = branch.memory_bytes + 5 * weight_bytes + table_bytes,
                              .artifact_bytes = (double)(frame_count * dim * sizeof(float))};
}

static Encoder *create_encoder(const ModelComponent *, const Job *job)
{
    const Array *vectors = job_get_shared_array(job, "transe", "frame_vectors");
    return frame_encoder_new(frame_component_get_frames(job->shared_data),
                             matrix_wrap_array(vectors->data, vectors->row_count, vectors->column_count),
                             job_get_size_setting(job, "attention"), (uint64_t)job->spec->seed);
}

static const SharedArtifact transe_artifact = {
    .name = "transe",
    .revision = 1,
    .key_fields = STRING_LIST("framenet_id", "frame_dim", "transe_epochs", "seed"),
    .train = train_transe,
    .validate = validate_transe,
};

const ModelComponent frame_component = {.name = "frame",
                                        .revision = 1,
                                        .learner = &network_learner,
                                        .artifact = &transe_artifact,
                                        .prepare = prepare_inputs,
                                        .restore = restore_inputs,
                                        .estimate_resources = estimate_resources,
                                        .create_encoder = create_encoder};
