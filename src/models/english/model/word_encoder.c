/* Word vectors are copy-on-write. A word is read from the shared initial embeddings until a batch first updates it. It
   then gets a slot that contains its vector and Adam moments, so a job allocates and saves only the words that it
   trains on. */
#include "models/english/model/word_encoder.h"

#include <string.h>

#include "core/schema/hdf5_paths.h"

constexpr uint32_t NO_SLOT = UINT32_MAX;
constexpr char WORD_INDICES_ARRAY[] = PATH_WEIGHTS "/word_rows";
constexpr char WORD_VECTORS_ARRAY[] = PATH_WEIGHTS "/word_vectors";

typedef struct WordState {
    const float *vector;  /* nullptr until an unknown word first occurs */
    uint32_t slot_index;  /* or NO_SLOT */
    uint32_t token_index; /* of its latest token in a training batch; stale unless that token is this word */
} WordState;

typedef struct WordEncoder {
    Encoder base;
    ArgumentLists tokens;
    InitialEmbeddings embeddings;
    uint64_t seed;
    size_t dim, stride;

    WordState *words;      /* by word index */
    float *random_vectors; /* (random_vector_count, stride): the initial vectors of unknown words */
    size_t random_vector_count;

    float *slots; /* (slot_count, 3, stride) */
    size_t slot_count;
    uint32_t *word_by_slot;
    bool *is_slot_dirty; /* the slot has changed since it was last saved */

    /* Owned by the ArrayMap that they were saved to. */
    float *saved_vectors; /* (slot_count, dim) */
    uint32_t *saved_word_indices;

    /* The current batch. */
    const uint32_t *pair_indices;
    const float **token_vectors;
    uint32_t *extremum_indices;   /* (batch size, 2, stride) */
    float *norms;                 /* (batch size) */
    TokenUpdate *updates;         /* by token */
    float *gradient_sums;         /* (sum_capacity, stride): of the words that have several tokens */
    PrefetchRange *moment_ranges; /* (at most word count): of each distinct word */
    float *zeros;                 /* (stride) */
    float *workspace;             /* (5, stride): for pool_backward */
    size_t token_capacity, update_capacity, sum_capacity, batch_capacity;
} WordEncoder;

static const float *get_word_vector(WordEncoder *encoder, uint32_t word_index)
{
    WordState *word = &encoder->words[word_index];
    if (!word->vector) {
        float *vector = encoder->random_vectors + encoder->random_vector_count++ * encoder->stride;
        memset(vector, 0, encoder->stride * sizeof(float));
        initial_embeddings_draw_vector(&encoder->embeddings, encoder->seed, word_index, vector);
        word->vector = vector;
    }
    return word->vector;
}

/* Also prefetches the tokens, which the caller reads next. */
static size_t count_batch_tokens(const WordEncoder *encoder, size_t batch_size)
{
    size_t token_count = 0;
    for (size_t i = 0; i < batch_size; i++) {
        const uint32_t *starts = encoder->tokens.starts + 2 * encoder->pair_indices[i];
        token_count += starts[2] - starts[0];
        __builtin_prefetch(encoder->tokens.items + starts[0]);
        __builtin_prefetch(encoder->tokens.items + starts[1]);
        __builtin_prefetch(encoder->tokens.items + starts[2] - 1);
    }
    return token_count;
}

/* Grows the buffers of the current batch, and appends valid pointers for the kernels to prefetch. */
static void reserve_batch_buffers(WordEncoder *encoder, size_t batch_size)
{
    size_t token_count = count_batch_tokens(encoder, batch_size);
    ENSURE_CAPACITY(encoder->token_vectors, encoder->token_capacity, token_count + POOL_PREFETCH_DISTANCE);
    for (size_t t = 0; t < POOL_PREFETCH_DISTANCE; t++)
        encoder->token_vectors[token_count + t] = encoder->zeros;
    ENSURE_CAPACITY(encoder->updates, encoder->update_capacity, token_count + UPDATE_PREFETCH_DISTANCE);
    for (size_t t = 0; t < UPDATE_PREFETCH_DISTANCE; t++)
        encoder->updates[token_count + t] = (TokenUpdate){.destination = encoder->workspace};
    size_t max_sum_count = encoder->base.backward ? MIN(token_count / 2, encoder->embeddings.vectors.row_count) : 0;
    if (max_sum_count > encoder->sum_capacity) {
        encoder->sum_capacity = max_sum_count + max_sum_count / 4;
        g_free(encoder->gradient_sums);
        encoder->gradient_sums = floats_new_uninitialised(encoder->sum_capacity * encoder->stride);
    }
    if (batch_size > encoder->batch_capacity) {
        encoder->batch_capacity = batch_size;
        encoder->norms = g_renew(float, encoder->norms, batch_size);
        g_free(encoder->extremum_indices);
        encoder->extremum_indices = (uint32_t *)floats_new(batch_size * 2 * encoder->stride);
    }
}

/* Lists the vectors of the batch's tokens in order. */
static void gather_token_vectors(WordEncoder *encoder, size_t batch_size)
{
    const float **next_vector = encoder->token_vectors;
    for (size_t i = 0; i < batch_size; i++) {
        const uint32_t *starts = encoder->tokens.starts + 2 * encoder->pair_indices[i];
        for (size_t t = starts[0]; t < starts[2]; t++)
            *next_vector++ = get_word_vector(encoder, encoder->tokens.items[t]);
    }
}

/* Assigns the next slot to `word_index`, with a copy of `vector` and zero moments. */
static void allocate_slot(WordEncoder *encoder, uint32_t word_index, const float *vector)
{
    float *slot = encoder->slots + encoder->slot_count * 3 * encoder->stride;
    memcpy(slot, vector, encoder->dim * sizeof(float));
    memset(slot + encoder->dim, 0, (3 * encoder->stride - encoder->dim) * sizeof(float));
    encoder->word_by_slot[encoder->slot_count] = word_index;
    encoder->words[word_index] = (WordState){.vector = slot, .slot_index = (uint32_t)encoder->slot_count++};
}

static void prefetch_word_states(const WordEncoder *encoder, size_t batch_size)
{
    for (size_t i = 0; i < batch_size; i++) {
        const uint32_t *starts = encoder->tokens.starts + 2 * encoder->pair_indices[i];
        for (size_t t = starts[0]; t < starts[2]; t++)
            __builtin_prefetch(&encoder->words[encoder->tokens.items[t]]);
    }
}

/* Like gather_token_vectors, but gives each word a slot, and also lists the updates of the backward pass. */
static void plan_token_updates(WordEncoder *encoder, size_t batch_size)
{
    prefetch_word_states(encoder, batch_size);
    uint32_t token_index = 0;
    float *next_sum = encoder->gradient_sums;
    PrefetchRange *next_range = encoder->moment_ranges;
    for (size_t i = 0; i < batch_size; i++) {
        const uint32_t *starts = encoder->tokens.starts + 2 * encoder->pair_indices[i];
        for (size_t t = starts[0]; t < starts[2]; t++, token_index++) {
            uint32_t word_index = encoder->tokens.items[t];
            WordState *word = &encoder->words[word_index];
            if (word->slot_index == NO_SLOT)
                allocate_slot(encoder, word_index, get_word_vector(encoder, word_index));
            TokenUpdate update = {
                .previous_sum = encoder->zeros, .destination = (float *)word->vector, .is_last = true};
            if (word->token_index < token_index && encoder->token_vectors[word->token_index] == word->vector) {
                TokenUpdate *previous = &encoder->updates[word->token_index];
                bool has_sum = previous->previous_sum != encoder->zeros;
                update.previous_sum = previous->destination = has_sum ? (float *)previous->previous_sum : next_sum;
                previous->is_last = false;
                next_sum += has_sum ? 0 : encoder->stride;
            } else {
                *next_range++ = (PrefetchRange){word->vector + encoder->stride, word->vector + 3 * encoder->stride};
                encoder->is_slot_dirty[word->slot_index] = true;
            }
            word->token_index = token_index;
            encoder->token_vectors[token_index] = word->vector;
            encoder->updates[token_index] = update;
        }
    }
    encoder->base.backward_reads = (PrefetchQueue){.head = encoder->moment_ranges, .end = next_range};
}

static uint32_t *get_extremum_indices(const WordEncoder *encoder, size_t batch_index, size_t argument)
{
    return encoder->extremum_indices + (2 * batch_index + argument) * encoder->stride;
}

static void run_forward(Encoder *base, Matrix output, const uint32_t *pair_indices, bool is_training)
{
    WordEncoder *encoder = (WordEncoder *)base;
    bool needs_backward = is_training && base->backward;
    size_t batch_size = output.row_count;
    encoder->pair_indices = pair_indices;
    reserve_batch_buffers(encoder, batch_size);
    if (needs_backward)
        plan_token_updates(encoder, batch_size);
    else
        gather_token_vectors(encoder, batch_size);
    const float *const *vectors = encoder->token_vectors;
    for (size_t i = 0; i < batch_size; i++) {
        float *pooled = matrix_get_row(output, i);
        for (size_t argument = 0, token_count; argument < 2; argument++, vectors += token_count) {
            argument_lists_get_items(encoder->tokens, pair_indices[i], argument, &token_count);
            kernels.pool_forward(pooled + argument * 3 * encoder->dim,
                                 needs_backward ? get_extremum_indices(encoder, i, argument) : nullptr, vectors,
                                 token_count, encoder->dim);
        }
        encoder->norms[i] = kernels.unit_tanh_forward(pooled, pooled, output.column_count);
    }
}

static void run_backward(Encoder *base, Matrix d_output, Matrix output, AdamStep step)
{
    WordEncoder *encoder = (WordEncoder *)base;
    const TokenUpdate *updates = encoder->updates;
    for (size_t i = 0; i < output.row_count; i++) {
        float *d_pooled = matrix_get_row(d_output, i);
        kernels.unit_tanh_backward(d_pooled, d_pooled, matrix_get_row(output, i), encoder->norms[i],
                                   output.column_count);
        for (size_t argument = 0, token_count; argument < 2; argument++, updates += token_count) {
            argument_lists_get_items(encoder->tokens, encoder->pair_indices[i], argument, &token_count);
            kernels.pool_backward(updates, token_count, d_pooled + argument * 3 * encoder->dim,
                                  get_extremum_indices(encoder, i, argument), encoder->dim, encoder->workspace, step);
        }
    }
}

/* The saved buffers can contain the entire vocabulary, so that later calls copy only the dirty slots. */
static void save_weights(Encoder *base, ArrayMap *weights)
{
    WordEncoder *encoder = (WordEncoder *)base;
    size_t slot_count = encoder->slot_count, vector_bytes = encoder->dim * sizeof(float);
    if (!array_map_find_array(weights, "%s", WORD_INDICES_ARRAY)) {
        size_t word_count = encoder->embeddings.vectors.row_count;
        encoder->saved_vectors = floats_new_uninitialised(word_count * encoder->dim);
        encoder->saved_word_indices = g_new(uint32_t, word_count);
        array_map_take_ownership(weights, encoder->saved_vectors, g_free);
        array_map_take_ownership(weights, encoder->saved_word_indices, g_free);
        memset(encoder->is_slot_dirty, true, slot_count);
    }
    for (size_t i = 0; i < slot_count; i++)
        if (encoder->is_slot_dirty[i])
            memcpy(encoder->saved_vectors + i * encoder->dim, encoder->slots + i * 3 * encoder->stride, vector_bytes);
    memset(encoder->is_slot_dirty, false, slot_count);
    memcpy(encoder->saved_word_indices, encoder->word_by_slot, slot_count * sizeof(uint32_t));
    array_map_link_array(weights, WORD_INDICES_ARRAY,
                         &(Array){.type = ARRAY_U32,
                                  .row_count = slot_count,
                                  .byte_count = slot_count * sizeof(uint32_t),
                                  .data = encoder->saved_word_indices});
    array_map_link_array(weights, WORD_VECTORS_ARRAY,
                         &(Array){.type = ARRAY_F32,
                                  .row_count = slot_count,
                                  .column_count = encoder->dim,
                                  .byte_count = slot_count * vector_bytes,
                                  .data = encoder->saved_vectors});
}

/* Returns every word to its initial embedding. */
static void reset_words(WordEncoder *encoder)
{
    const InitialEmbeddings *embeddings = &encoder->embeddings;
    encoder->random_vector_count = encoder->slot_count = 0;
    for (size_t i = 0; i < embeddings->vectors.row_count; i++)
        encoder->words[i] =
            (WordState){.vector = embeddings->is_known[i] ? matrix_get_row(embeddings->vectors, i) : nullptr,
                        .slot_index = NO_SLOT};
}

static Status load_weights(Encoder *base, ArrayMap *weights, Error *err)
{
    WordEncoder *encoder = (WordEncoder *)base;
    const Array *array;
    TRY(array_map_require_array(weights, WORD_INDICES_ARRAY, ARRAY_U32, ANY_EXTENT, 0, &array, err));
    const uint32_t *word_indices = array->data;
    size_t slot_count = array->row_count, word_count = encoder->embeddings.vectors.row_count;
    TRY(array_map_require_array(weights, WORD_VECTORS_ARRAY, ARRAY_F32, slot_count, encoder->dim, &array, err));
    const float *vectors = array->data;

    reset_words(encoder);
    for (size_t i = 0; i < slot_count; i++) {
        uint32_t word_index = word_indices[i];
        if (word_index >= word_count)
            return INPUT_ERROR(err, "%s contains the word index %u, but the vocabulary has %zu words",
                               WORD_INDICES_ARRAY, word_index, word_count);
        if (encoder->words[word_index].slot_index != NO_SLOT)
            return INPUT_ERROR(err, "%s contains the word index %u twice", WORD_INDICES_ARRAY, word_index);
        encoder->is_slot_dirty[i] = true;
        allocate_slot(encoder, word_index, vectors + i * encoder->dim);
    }
    return STATUS_OK;
}

static void free_encoder(Encoder *base)
{
    WordEncoder *encoder = (WordEncoder *)base;
    g_free(encoder->words);
    g_free(encoder->random_vectors);
    g_free(encoder->slots);
    g_free(encoder->word_by_slot);
    g_free(encoder->is_slot_dirty);
    g_free(encoder->token_vectors);
    g_free(encoder->extremum_indices);
    g_free(encoder->norms);
    g_free(encoder->gradient_sums);
    g_free(encoder->moment_ranges);
    g_free(encoder->zeros);
    g_free(encoder->updates);
    g_free(encoder->workspace);
    g_free(encoder);
}

Encoder *word_encoder_new(ArgumentLists tokens, InitialEmbeddings embeddings, bool is_trainable, uint64_t seed)
{
    size_t word_count = embeddings.vectors.row_count, unknown_count = 0;
    size_t dim = embeddings.vectors.column_count, stride = floats_get_padded_count(dim);
    for (size_t i = 0; i < word_count; i++)
        unknown_count += !embeddings.is_known[i];
    WordEncoder *encoder = g_new(WordEncoder, 1);
    *encoder = (WordEncoder){
        .base = {.name = "word", .output_dim = 6 * dim, .forward = run_forward, .free = free_encoder},
        .tokens = tokens,
        .embeddings = embeddings,
        .seed = seed,
        .dim = dim,
        .stride = stride,
        .words = g_new(WordState, word_count),
        .random_vectors = floats_new_uninitialised(unknown_count * stride),
        .zeros = floats_new(stride),
        .workspace = floats_new(5 * stride),
    };
    if (is_trainable) {
        encoder->base.backward = run_backward;
        encoder->base.save_weights = save_weights;
        encoder->base.load_weights = load_weights;
        encoder->slots = floats_new_uninitialised(word_count * 3 * stride);
        encoder->word_by_slot = g_new(uint32_t, word_count);
        encoder->is_slot_dirty = g_new(bool, word_count);
        encoder->moment_ranges = g_new(PrefetchRange, word_count);
    }
    reset_words(encoder);
    return &encoder->base;
}
