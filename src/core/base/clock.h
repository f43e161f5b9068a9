/* The clock for durations and timeouts. */
#pragma once

#include <glib.h>

/* Returns the time of the monotonic clock, in seconds. */
static inline double clock_get_seconds()
{
    return (double)g_get_monotonic_time() * 1e-6;
}
