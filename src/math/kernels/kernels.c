#include "math/kernels/kernels.h"

#include <glib.h>
#include <math.h>

#include "core/base/error.h"
#include "core/base/string_util.h"
#include "math/kernels/blas.h"

/* Defined by loops/table.c. */
extern const Kernels kernel_table_plain, kernel_table_avx2, kernel_table_avx512;

Kernels kernels;

const Kernels *const *kernels_list_supported()
{
#if defined(__x86_64__)
    static const Kernels *const TABLES[] = {&kernel_table_avx512, &kernel_table_avx2, &kernel_table_plain, nullptr};
    return TABLES + (INSTRUCTION_SET_AVX512 - cpu_detect_instruction_set());
#else
    static const Kernels *const TABLES[] = {&kernel_table_plain, nullptr};
    return TABLES;
#endif
}

void kernels_init()
{
    const Kernels *const *tables = kernels_list_supported();
    kernels = *tables[0];
    for (; *tables; tables++)
        if (g_strcmp0(g_getenv("DISCOSWEEP_KERNELS"), (*tables)->name) == 0)
            kernels = **tables;
    blas_use_single_thread();
}

Status kernels_check_environment(Error *err)
{
    const char *name = g_getenv("DISCOSWEEP_KERNELS");
    if (!name || string_list_contains(STRING_LIST("", "avx512", "avx2", "plain"), name))
        return STATUS_OK;
    return INPUT_ERROR(err, "DISCOSWEEP_KERNELS must be avx512, avx2 or plain, not \"%s\"", name);
}

AdamStep adam_compute_step(double learning_rate, double weight_decay, size_t step_number)
{
    double first_correction = (1 - pow(ADAM_BETA1, (double)step_number)) / (1 - ADAM_BETA1);
    double second_correction = sqrt((1 - pow(ADAM_BETA2, (double)step_number)) / (1 - ADAM_BETA2));
    return (AdamStep){.learning_rate = (float)(learning_rate * second_correction / first_correction),
                      .epsilon = (float)(1e-8 * second_correction),
                      .decay_factor = (float)(1 - learning_rate * weight_decay)};
}
