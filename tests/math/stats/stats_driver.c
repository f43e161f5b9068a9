/* Reads one request per line from standard input, and prints its result as one line of numbers. A request is
   NAME ALPHA MARGIN FAMILY_SIZE, the values of A, "/", and the values of B. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

#include "math/stats/correction.h"
#include "math/stats/difference_estimate.h"
#include "math/stats/dominance.h"
#include "math/stats/sample.h"
#include "math/stats/sign_tests.h"

static void print_values(const double *values, size_t value_count)
{
    for (size_t i = 0; i < value_count; i++)
        printf("%.17g ", values[i]);
    printf("\n");
}

static TestResult run_test(const char *name, double *a, size_t a_count, double *b, size_t b_count,
                           TestParameters parameters)
{
    if (g_str_equal(name, "welch"))
        return difference_estimate_run_t_test(difference_estimate_compute_unpaired(a, a_count, b, b_count), parameters);
    if (g_str_equal(name, "aso"))
        return dominance_test_stochastic_order(a, a_count, b, b_count, parameters);
    for (size_t i = 0; i < MIN(a_count, b_count); i++)
        a[i] -= b[i];
    if (g_str_equal(name, "sign_flip"))
        return sign_tests_run_sign_flip(a, a_count, parameters);
    if (g_str_equal(name, "wilcoxon"))
        return sign_tests_run_wilcoxon(a, a_count);
    if (g_str_equal(name, "outperform"))
        return dominance_test_outperformance(a, a_count, parameters);
    return difference_estimate_run_t_test(difference_estimate_compute_paired(a, a_count), parameters);
}

static void handle_request(const char *name, double *a, size_t a_count, double *b, size_t b_count,
                           TestParameters parameters)
{
    if (g_str_equal(name, "holm") || g_str_equal(name, "fdr_bh")) {
        (g_str_equal(name, "holm") ? correction_apply_holm : correction_apply_benjamini_hochberg)(a, a_count);
        print_values(a, a_count);
    } else if (g_str_equal(name, "expected_max")) {
        sample_sort_values(a, a_count);
        print_values(&(double){sample_compute_expected_max(a, a_count, parameters.family_size)}, 1);
    } else if (g_str_equal(name, "required_seeds")) {
        print_values(&(double){difference_estimate_compute_required_seeds(
                         difference_estimate_compute_paired(a, a_count), parameters)},
                     1);
    } else {
        TestResult result = run_test(name, a, a_count, b, b_count, parameters);
        print_values((double[]){result.difference, result.low, result.high, result.p_value, result.statistic,
                                result.statistic_low, result.statistic_high, result.equivalence_p_value},
                     8);
    }
}

int main()
{
    char *line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        g_auto(GStrv) fields = g_strsplit(g_strstrip(line), " ", 0);
        size_t value_count = g_strv_length(fields), separator_index = value_count;
        g_autofree double *numbers = g_new(double, value_count);
        for (size_t i = 0; i < value_count; i++) {
            numbers[i] = g_ascii_strtod(fields[i], nullptr);
            separator_index = g_str_equal(fields[i], "/") ? i : separator_index;
        }
        if (separator_index < 4 || separator_index == value_count)
            break;
        handle_request(
            fields[0], numbers + 4, separator_index - 4, numbers + separator_index + 1,
            value_count - separator_index - 1,
            (TestParameters){numbers[1], numbers[2], (size_t)numbers[3], random_create_stream(1, fields[0])});
    }
    free(line);
}
