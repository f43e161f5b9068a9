/* Reads lines of the form NAME X Y Z from standard input, and prints the function NAME of as many of them as it takes.
 */
#include <glib.h>
#include <stdio.h>

#include "math/stats/distributions.h"

static double evaluate_function(const char *name, const double *arguments)
{
    if (g_str_equal(name, "norm.sf"))
        return normal_compute_upper_tail(arguments[0]);
    if (g_str_equal(name, "norm.isf"))
        return normal_compute_upper_quantile(arguments[0]);
    if (g_str_equal(name, "t.sf"))
        return student_t_compute_upper_tail(arguments[0], arguments[1]);
    if (g_str_equal(name, "t.isf"))
        return student_t_compute_upper_quantile(arguments[0], arguments[1]);
    if (g_str_equal(name, "nct.sf"))
        return noncentral_t_compute_upper_tail(arguments[0], arguments[1], arguments[2]);
    return beta_compute_lower_quantile(arguments[0], arguments[1], arguments[2]);
}

int main()
{
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        g_auto(GStrv) fields = g_strsplit(g_strstrip(line), " ", 4);
        double arguments[3] = {};
        for (size_t i = 1; fields[i]; i++)
            arguments[i - 1] = g_ascii_strtod(fields[i], nullptr);
        printf("%.17g\n", evaluate_function(fields[0], arguments));
    }
}
