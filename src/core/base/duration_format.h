/* Durations as text for people. */
#pragma once

/* Returns `seconds` as "1 h 05 min", "3 min 20 s" or "4.2 s". The caller frees the result with g_free. */
char *duration_format_text(double seconds);
