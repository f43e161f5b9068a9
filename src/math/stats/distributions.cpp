#include "math/stats/distributions.h"

/* An error returns NaN or infinity. No exception can then reach C. */
#define BOOST_MATH_DOMAIN_ERROR_POLICY ignore_error
#define BOOST_MATH_POLE_ERROR_POLICY ignore_error
#define BOOST_MATH_OVERFLOW_ERROR_POLICY ignore_error
#define BOOST_MATH_ROUNDING_ERROR_POLICY ignore_error
#define BOOST_MATH_EVALUATION_ERROR_POLICY ignore_error
#define BOOST_MATH_PROMOTE_DOUBLE_POLICY false /* long double is emulated on some processors */
#define BOOST_DISABLE_ASSERTS
#define _GLIBCXX_IOSTREAM /* Boost 1.74 includes it without using it, which would require libstdc++ */

#include <boost/math/distributions/non_central_t.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

namespace math = boost::math;

/* Boost's series takes time in proportion to the noncentrality, and its index overflows above 65,000. */
constexpr double MAX_SERIES_NONCENTRALITY = 1e4;

double normal_compute_upper_tail(double z)
{
    return cdf(complement(math::normal(), z));
}

double normal_compute_upper_quantile(double upper_tail)
{
    return quantile(complement(math::normal(), upper_tail));
}

double student_t_compute_upper_tail(double t, double degrees_of_freedom)
{
    return cdf(complement(math::students_t(degrees_of_freedom), t));
}

double student_t_compute_upper_quantile(double upper_tail, double degrees_of_freedom)
{
    return quantile(complement(math::students_t(degrees_of_freedom), upper_tail));
}

double noncentral_t_compute_upper_tail(double t, double degrees_of_freedom, double noncentrality)
{
    if (noncentrality < -MAX_SERIES_NONCENTRALITY)
        return 0;
    if (noncentrality > MAX_SERIES_NONCENTRALITY) {
        /* T = (Z + noncentrality) / S, where Z is now negligible and S^2 is a scaled chi-square variable. */
        double max_scale = noncentrality / t;
        return math::gamma_p(degrees_of_freedom / 2, degrees_of_freedom / 2 * max_scale * max_scale);
    }
    return cdf(complement(math::non_central_t(degrees_of_freedom, noncentrality), t));
}

double beta_compute_lower_quantile(double lower_tail, double a, double b)
{
    return math::ibeta_inv(a, b, lower_tail);
}
