/* Probability distributions, computed by Boost.Math. An argument that is NaN or outside its domain gives NaN. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Returns P(Z > z) for a standard normal Z. */
double normal_compute_upper_tail(double z);
/* Returns the z for which P(Z > z) is `upper_tail`. */
double normal_compute_upper_quantile(double upper_tail);

/* Returns P(T > t) for Student's T. `degrees_of_freedom` need not be an integer. */
double student_t_compute_upper_tail(double t, double degrees_of_freedom);
/* Returns the t for which P(T > t) is `upper_tail`. */
double student_t_compute_upper_quantile(double upper_tail, double degrees_of_freedom);
/* Returns P(T > t) for a noncentral T. Requires t > 0. */
double noncentral_t_compute_upper_tail(double t, double degrees_of_freedom, double noncentrality);

/* Returns the x for which P(X <= x) is `lower_tail`, for X ~ Beta(a, b). */
double beta_compute_lower_quantile(double lower_tail, double a, double b);

#ifdef __cplusplus
}
#endif
