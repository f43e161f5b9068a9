#include "core/base/edit_distance.h"

#include <glib.h>
#include <string.h>

constexpr size_t MAX_COMPARED_LENGTH = 64;

static bool are_equal_ignoring_case(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

size_t edit_distance_compute(const char *a, const char *b)
{
    size_t a_length = strnlen(a, MAX_COMPARED_LENGTH), b_length = strnlen(b, MAX_COMPARED_LENGTH);
    size_t costs[MAX_COMPARED_LENGTH + 1][MAX_COMPARED_LENGTH + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t cost = i + j;
            if (i > 0 && j > 0)
                cost = MIN(costs[i - 1][j - 1] + !are_equal_ignoring_case(a[i - 1], b[j - 1]),
                           MIN(costs[i - 1][j], costs[i][j - 1]) + 1);
            if (i > 1 && j > 1 && are_equal_ignoring_case(a[i - 1], b[j - 2]) &&
                are_equal_ignoring_case(a[i - 2], b[j - 1]))
                cost = MIN(cost, costs[i - 2][j - 2] + 1);
            costs[i][j] = cost;
        }
    }
    return costs[a_length][b_length];
}
