#include <trellis/models/families/beta.hpp>
#include <trellis/models/families/categorical.hpp>
#include <trellis/models/families/exponential.hpp>
#include <trellis/models/families/gamma.hpp>
#include <trellis/models/families/gaussian.hpp>
#include <trellis/models/families/log_normal.hpp>
#include <trellis/models/families/logistic.hpp>
#include <trellis/models/families/multivariate_gaussian.hpp>
#include <trellis/models/families/poisson.hpp>
#include <trellis/models/families/student_t.hpp>

#include "compile.hpp"

TRELLIS_COMPILE(trellis::Categorical::Densities);
TRELLIS_COMPILE(trellis::MultivariateGaussian::Densities);
TRELLIS_COMPILE(trellis::detail::UnivariateDensities<trellis::Beta>);
TRELLIS_COMPILE(trellis::detail::UnivariateDensities<trellis::Exponential>);
TRELLIS_COMPILE(trellis::detail::UnivariateDensities<trellis::Gamma>);
TRELLIS_COMPILE(trellis::detail::UnivariateDensities<trellis::Gaussian>);
TRELLIS_COMPILE(trellis::detail::UnivariateDensities<trellis::LogNormal>);
TRELLIS_COMPILE(trellis::detail::UnivariateDensities<trellis::Logistic>);
TRELLIS_COMPILE(trellis::detail::UnivariateDensities<trellis::Poisson>);
TRELLIS_COMPILE(trellis::detail::UnivariateDensities<trellis::StudentT>);
