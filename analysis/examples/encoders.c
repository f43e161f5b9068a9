/* Registers two custom encoders, one fixed and one trainable, runs a sweep with them, and labels PAIRS.

       cc encoders.c $(pkg-config --cflags --libs discosweep) -o encoders
       ./encoders SWEEP.yaml PAIRS RESULTS.h5 > labelled.tsv
*/
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <discosweep.h>

enum { BUCKET_COUNT = 1024, DIM = 8 };

/* The fixed encoder: the length of each argument in bytes. */
static void encode_lengths(void *context, const float *weights, const DiscosweepPair *pair, float *out)
{
    (void)context, (void)weights;
    out[0] = (float)strlen(pair->arg1);
    out[1] = (float)strlen(pair->arg2);
}

/* Advances *text past one token, and returns the offset of that token's vector in the weights. */
static size_t consume_token(const char **text)
{
    size_t hash = 0;
    for (; **text && **text != ' '; ++*text)
        hash = hash * 31 + (unsigned char)**text;
    *text += **text == ' ';
    return hash % BUCKET_COUNT * DIM;
}

/* The trainable encoder: each argument is the sum of the vectors of its hashed tokens. */
static void encode_hashed_tokens(void *context, const float *weights, const DiscosweepPair *pair, float *out)
{
    (void)context;
    for (size_t side = 0; side < 2; side++)
        for (const char *text = side ? pair->arg2 : pair->arg1; *text;)
            for (size_t offset = consume_token(&text), k = 0; k < DIM; k++)
                out[side * DIM + k] += weights[offset + k];
}

/* Adds the gradient of encode_hashed_tokens to d_weights. */
static void backpropagate_hashed_tokens(void *context, const float *weights, const DiscosweepPair *pair,
                                        const float *out, const float *d_out, float *d_weights)
{
    (void)context, (void)weights, (void)out;
    for (size_t side = 0; side < 2; side++)
        for (const char *text = side ? pair->arg2 : pair->arg1; *text;)
            for (size_t offset = consume_token(&text), k = 0; k < DIM; k++)
                d_weights[offset + k] += d_out[side * DIM + k];
}

/* Scales down the library's random initial weights. */
static void initialise_hashed_weights(void *context, float *weights)
{
    (void)context;
    for (size_t i = 0; i < BUCKET_COUNT * DIM; i++)
        weights[i] *= 0.01f;
}

/* Prints the number of pairs in the corpus at `path`, and the id of the first. */
static DiscosweepStatus print_pair_count(const char *path, DiscosweepError *err)
{
    DiscosweepCorpus *corpus;
    DiscosweepStatus status = discosweep_corpus_read(&(DiscosweepCorpusSource){.path = path}, &corpus, err);
    if (status == DISCOSWEEP_OK) {
        fprintf(stderr, "%zu pairs, from %s\n", discosweep_corpus_count(corpus), discosweep_corpus_pair(corpus, 0).id);
        discosweep_corpus_free(corpus);
    }
    return status;
}

/* Prints the predictions of the model hashed+lengths in `results_path` for the corpus at `pairs_path`. */
static DiscosweepStatus label_pairs(const char *results_path, const char *pairs_path, DiscosweepError *err)
{
    DiscosweepPredictor *predictor = NULL;
    DiscosweepCorpus *corpus = NULL;
    float *probabilities = NULL;
    DiscosweepStatus status =
        discosweep_predictor_open(results_path, &(DiscosweepChoice){.model = "hashed+lengths"}, &predictor, err);
    if (status == DISCOSWEEP_OK)
        status = discosweep_predictor_read(predictor, pairs_path, &corpus, err);
    if (status == DISCOSWEEP_OK) {
        probabilities = calloc(discosweep_corpus_count(corpus), discosweep_predictor_width(predictor) * sizeof(float));
        if (!probabilities)
            abort();
        status = discosweep_predict(predictor, corpus, probabilities, err);
    }
    if (status == DISCOSWEEP_OK)
        discosweep_predictions_write(predictor, corpus, probabilities, stdout);
    free(probabilities);
    discosweep_corpus_free(corpus);
    discosweep_predictor_free(predictor);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s SWEEP.yaml PAIRS RESULTS.h5\n", argv[0]);
        return DISCOSWEEP_BAD_INPUT;
    }
    const DiscosweepEncoder fixed_encoder = {.name = "lengths", .revision = 1, .width = 2, .forward = encode_lengths};
    const DiscosweepEncoder trainable_encoder = {.name = "hashed",
                                                 .revision = 1,
                                                 .width = 2 * DIM,
                                                 .forward = encode_hashed_tokens,
                                                 .parameters = BUCKET_COUNT * DIM,
                                                 .backward = backpropagate_hashed_tokens,
                                                 .start = initialise_hashed_weights};
    const char *const overrides[] = {"model=lengths,hashed,hashed+lengths", "seed=1..3", NULL};
    const DiscosweepRun run = {.sweep = argv[1], .out = argv[3], .overrides = overrides, .report = stderr};

    DiscosweepError err;
    DiscosweepStatus status = print_pair_count(argv[2], &err);
    if (status == DISCOSWEEP_OK)
        status = discosweep_register_encoder(&fixed_encoder, &err);
    if (status == DISCOSWEEP_OK)
        status = discosweep_register_encoder(&trainable_encoder, &err);
    if (status == DISCOSWEEP_OK)
        status = discosweep_run(&run, &err);
    if (status == DISCOSWEEP_OK)
        status = label_pairs(argv[3], argv[2], &err);
    if (status != DISCOSWEEP_OK)
        fprintf(stderr, "%s\n", err.message);
    return (int)status;
}
