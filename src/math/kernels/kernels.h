/* The inner loops. Each is written once, in loops/, and compiled for each instruction set.
   matrix.h defines "padded". */
#pragma once

#include <stdint.h>

#include "discosweep/error.h"
#include "math/kernels/cpu.h"
#include "math/kernels/matrix.h"
#include "math/kernels/prefetch_queue.h"

constexpr float ADAM_BETA1 = 0.9f;
constexpr float ADAM_BETA2 = 0.999f;

/* The constants of one Adam step, with the bias corrections folded in. Each moment is stored divided by 1 - beta,
   which saves a multiplication. */
typedef struct AdamStep {
    float learning_rate, epsilon;
    float decay_factor; /* 1 - learning rate * weight decay */
} AdamStep;

/* Returns the constants of step `step_number`, which counts from 1. `weight_decay` is decoupled, as in AdamW. */
AdamStep adam_compute_step(double learning_rate, double weight_decay, size_t step_number);

typedef struct ProductOptions {
    bool transposes_a;       /* use transpose(a) instead of a */
    bool accumulates;        /* add to c instead of overwriting it */
    PrefetchQueue *prefetch; /* optional: the product consumes a part that is proportional to its arithmetic */
} ProductOptions;

/* The number of tokens by which pool_forward prefetches ahead. */
constexpr size_t POOL_PREFETCH_DISTANCE = 40;

/* The number of tokens by which pool_backward prefetches ahead. */
constexpr size_t UPDATE_PREFETCH_DISTANCE = 3;

/* What pool_backward does with the gradient of one token. A word's gradient is summed over its tokens in the batch, and
   Adam is applied at the last of them. */
typedef struct TokenUpdate {
    const float *previous_sum; /* a padded row: the sum over the word's earlier tokens, or zeros */
    /* Unless `is_last`, a padded row that receives the new sum, and may be `previous_sum`. Otherwise three padded rows:
       the word's vector, and Adam's first and second moments. */
    float *destination;
    bool is_last;
} TokenUpdate;

/* The operands of attention over the frames of one pair of arguments. Arrays of two are indexed by argument. All rows
   are padded. */
typedef struct AttentionOperands {
    size_t frame_counts[2];
    const uint32_t *row_indices[2]; /* (frame_counts[i]): each frame's row in `vectors` and `projected` */
    const float *vectors[2];        /* (rows, dim) */
    const float *projected[2];      /* (rows, attention_dim): exp(2 t), where t is the argument's term of W x + b */
    const float *score_vector;      /* (attention_dim): z */
    size_t dim, attention_dim;      /* before padding */
    float *weights;                 /* (frame_counts[0], frame_counts[1]) */
    float *workspace;               /* (frame_counts[0] + frame_counts[1]) */
} AttentionOperands;

/* The kernels of one instruction set. */
typedef struct Kernels {
    const char *name; /* "plain", "avx2" or "avx512" */

    /* The element-wise kernels accept any `length` and alignment. y may alias x, and dx may alias dy. */

    /* Returns a . b. */
    float (*dot)(const float *a, const float *b, size_t length);
    /* y += scale * x */
    void (*add_scaled)(float *y, const float *x, float scale, size_t length);
    /* y = tanh(x) */
    void (*tanh_forward)(float *y, const float *x, size_t length);
    /* dx = dy (1 - y^2) */
    void (*tanh_backward)(float *dx, const float *dy, const float *y, size_t length);
    /* y = tanh(x) / |tanh(x)|, or 0 if that norm is 0. Returns the norm. */
    float (*unit_tanh_forward)(float *y, const float *x, size_t length);
    /* Sets dx from the `y` and `norm` of unit_tanh_forward. Returns y . dy. */
    float (*unit_tanh_backward)(float *dx, const float *dy, const float *y, float norm, size_t length);
    /* Applies one Adam step to `weights` and to their two moments. */
    void (*adam_update)(float *weights, float *first_moment, float *second_moment, const float *gradient, size_t length,
                        AdamStep step);
    /* y = exp(2 x), with x clamped to +-43 so that y is a normal number */
    void (*exp_2x)(float *y, const float *x, size_t length);

    /* c = a b. The rows of `b` and `c` have the padded length, and the padding of `c` may be computed from that of `b`.
       Faster than blas.h for matrices that fit in the cache. */
    void (*multiply)(Matrix c, Matrix a, Matrix b, ProductOptions options);
    /* destination = transpose(source). They have any strides, and do not overlap. */
    void (*transpose)(Matrix destination, Matrix source);

    /* Sets `output` (3, dim) to the mean, min and max of `row_count` padded rows; 1 <= row_count <= 65,535.
       extremum_indices: (padded dim), receives the row of each min and max, 16 bits each; nullptr for inference.
       rows: (row_count + POOL_PREFETCH_DISTANCE); the extra rows are only prefetched, for later calls. */
    void (*pool_forward)(float *output, uint32_t *extremum_indices, const float *const *rows, size_t row_count,
                         size_t dim);
    /* Fuses the backward pass of pool_forward with Adam, so that no gradient table is needed.
       updates: (row_count + UPDATE_PREFETCH_DISTANCE); the extra ones are only prefetched, for later calls.
       d_output: (3, dim)   workspace: five padded rows, aligned as by floats_new */
    void (*pool_backward)(const TokenUpdate *updates, size_t row_count, const float *d_output,
                          const uint32_t *extremum_indices, size_t dim, float *workspace, AdamStep step);

    /* Sets operands->weights and `output`: (3, dim). */
    void (*attention_forward)(float *output, const AttentionOperands *operands);
    /* Adds to `d_projected`, the gradients of each argument's term (shaped like `projected`), and to `d_score_vector`.
       Overwrites operands->weights. */
    void (*attention_backward)(float *const d_projected[2], float *d_score_vector, const float *d_output,
                               const AttentionOperands *operands);

    /* Returns |head + relation - tail|_1 and sets `signs` to its gradient. All four are rows of `padded_length`. */
    float (*translation_distance)(float *signs, const float *head, const float *relation, const float *tail,
                                  size_t padded_length);
} Kernels;

/* The kernels in use. kernels_init sets them. */
extern Kernels kernels;

/* Returns the kernel sets that this CPU supports, widest first, as a static nullptr-terminated array. */
const Kernels *const *kernels_list_supported();

/* Selects the supported set that DISCOSWEEP_KERNELS specifies, else the widest, and restricts OpenBLAS to one
   thread. */
void kernels_init();
/* Rejects a DISCOSWEEP_KERNELS that is not the name of a kernel set. */
[[nodiscard]] DiscosweepStatus kernels_check_environment(DiscosweepError *err);
