#pragma once

#include <trellis/models/families/beta.hpp>
#include <trellis/models/families/binomial.hpp>
#include <trellis/models/families/categorical.hpp>
#include <trellis/models/families/exponential.hpp>
#include <trellis/models/families/gamma.hpp>
#include <trellis/models/families/gaussian.hpp>
#include <trellis/models/families/gaussian_mixture.hpp>
#include <trellis/models/families/gaussian_regression.hpp>
#include <trellis/models/families/independent.hpp>
#include <trellis/models/families/log_normal.hpp>
#include <trellis/models/families/logistic.hpp>
#include <trellis/models/families/multivariate_gaussian.hpp>
#include <trellis/models/families/negative_binomial.hpp>
#include <trellis/models/families/poisson.hpp>
#include <trellis/models/families/student_t.hpp>
#include <trellis/models/families/von_mises.hpp>
