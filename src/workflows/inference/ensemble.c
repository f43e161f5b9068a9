/* Predicts with an ensemble. ensemble_selection.c selects its jobs. */
#include "workflows/inference/ensemble.h"

#include <inttypes.h>
#include <string.h>

#include "results/evaluation/selection.h"
#include "workflows/inference/loaded_model.h"

const char *ensemble_format_description(const Ensemble *ensemble)
{
    const GPtrArray *jobs = ensemble->jobs;
    const JobSpec *first = &((const JobResult *)jobs->pdata[0])->spec;
    double dev_f1_percent = 100 * selection_compute_mean_dev_f1(jobs);
    if (jobs->len == 1)
        return string_intern_printf("%s, job %s, seed %" PRId64 ", dev F1 %.1f", first->model, first->id.text,
                                    first->seed, dev_f1_percent);
    bool has_one_model = true;
    for (size_t i = 1; i < jobs->len; i++)
        has_one_model &= strcmp(((const JobResult *)jobs->pdata[i])->spec.model, first->model) == 0;
    return string_intern_printf("%s, the mean of %u jobs, dev F1 %.1f", has_one_model ? first->model : "several models",
                                jobs->len, dev_f1_percent);
}

Status ensemble_predict(const Ensemble *ensemble, ModelLoader *loader, InputContext *context, Matrix probabilities,
                        Error *err)
{
    size_t output_count = probabilities.column_count;
    g_autofree float *job_probabilities = g_new(float, probabilities.row_count *output_count);
    for (size_t i = 0; i < ensemble->jobs->len; i++) {
        g_autoptr(LoadedModel) loaded = nullptr;
        TRY(loaded_model_load(loader, context, ensemble->jobs->pdata[i], &loaded, err));
        TRY(loaded_model_predict(loaded, loader, job_probabilities, err));
        for (size_t row = 0; row < probabilities.row_count; row++)
            for (size_t k = 0; k < output_count; k++)
                matrix_get_row(probabilities, row)[k] +=
                    job_probabilities[row * output_count + k] / (float)ensemble->jobs->len;
    }
    return STATUS_OK;
}
