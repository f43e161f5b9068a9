/* The state that the topics of `explain` share, and the operations that several of them need. */
#pragma once

#include "discosweep/explain.h"
#include "math/stats/interval.h"
#include "models/english/framenet/framenet.h"
#include "results/report/report.h"
#include "workflows/inference/ensemble.h"
#include "workflows/inference/loaded_model.h"

typedef struct Explanation {
    DiscosweepExplain options;  /* a shallow copy of the caller's */
    const JobResult *frame_job; /* any job whose model has the component `frame`; borrowed from the loader */

    /* Owned. */
    ModelLoader *loader;
    FrameNet *framenet;    /* as the run stored it */
    Corpus *corpus;        /* nullptr until a topic loads pairs */
    InputContext *context; /* contains the frames of `corpus` */
    Report *report;        /* each topic appends its blocks */
} Explanation;

/* Opens the results file at `results_path`, and sets `*explanation`, with an empty report whose title is `title`.
   Rejects a file without a frame model. The caller frees the result; the strings of `options` must outlive it. */
[[nodiscard]] Status explanation_open(const char *results_path, const ModelRegistry *registry,
                                      const DiscosweepExplain *options, const char *title, Explanation **explanation,
                                      Error *err);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)

/* Sets `corpus` and `context` to the training corpus with its frames, unless they are set. Rejects a corpus that has
   moved or changed. */
[[nodiscard]] Status explanation_load_training_corpus(Explanation *explanation, Error *err);
/* Sets `corpus` and `context`, which are nullptr, to a tokenised copy of `pair` with its frames. */
[[nodiscard]] Status explanation_load_input_pair(Explanation *explanation, const Pair *pair, Error *err);

/* Selects the jobs of `choice` among the frame models; see ensembles_select. */
[[nodiscard]] Status explanation_select_ensembles(Explanation *explanation, const DiscosweepChoice *choice,
                                                  GPtrArray **ensembles, Error *err);
/* Returns `status`, the result of validating an array of `model`. If it is an error, whose message starts with the
   array's name, prefixes the results file and the job's group. */
[[nodiscard]] Status explanation_locate_job_error(const Explanation *explanation, const LoadedModel *model,
                                                  Status status, Error *err);
/* Sets `*encoder` to the trained frame encoder of `model`, for frame_encoder_compute_attention. The caller frees it
   with its `free` before freeing `model`. */
[[nodiscard]] Status explanation_load_frame_encoder(const Explanation *explanation, const LoadedModel *model,
                                                    Encoder **encoder, Error *err);

/* Parses the option --top, which must be at least `min`, into `*top`. Leaves `*top` unchanged if it is absent. */
[[nodiscard]] Status explanation_parse_top(const Explanation *explanation, size_t min, size_t *top, Error *err);
/* Sets `*index` to that of `input` in `names`, ignoring letter case. The error for an unknown name suggests the
   nearest, and calls it a `noun`, such as "frame". */
[[nodiscard]] Status explanation_parse_name(StringList names, const char *noun, const char *input, uint32_t *index,
                                            Error *err);

/* Adds the column `key` to `table`, followed by its 95% interval. `style` is CELL_PERCENT or CELL_SIGNED_PERCENT. */
void explanation_add_interval_columns(ReportTable *table, const char *key, const char *heading, CellStyle style);
/* Sets the fields of those columns in `row`: KEY, KEY_low and KEY_high. */
void explanation_set_interval_fields(Row *row, const char *key, Interval interval);
