/* Parses a duration as people and SLURM write one. */
#pragma once

/* Sets `*seconds` from a number with an optional unit (90, 90s, 30m, 1.5h, 2 days), or from one of SLURM's forms: M:S,
   H:M:S, D-H, D-H:M and D-H:M:S. Returns false for any other `text`. */
[[nodiscard]] bool duration_parse_seconds(const char *text, double *seconds);
