/* The paired Multi-Bootstrap (Sellam et al. 2022), which resamples both seeds and test documents. */
#pragma once

#include "math/stats/runs.h"
#include "math/stats/test_result.h"

/* Tests `difference`, the observed A - B, with a percentile interval. Run i of `a` and of `b` have the same seed. */
TestResult multi_bootstrap_run_test(Runs a, Runs b, double difference, TestParameters parameters);
