#include <lbfgs.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <new>
#include <trellis/models/crf/objective.hpp>
#include <trellis/models/crf/train.hpp>

namespace trellis {
namespace {

void check_options(const CrfOptions& options) {
  for (const auto& [name, value] : {std::pair("l1", options.l1), std::pair("l2", options.l2),
                                    std::pair("tolerance", options.tolerance)}) {
    if (std::isfinite(value) && value >= 0) continue;
    throw InvalidInput("{} is {}; it must be finite, and 0 or more", name, value);
  }
  if (options.max_iterations == 0) throw InvalidInput("max_iterations is 0; it must be at least 1");
}

lbfgs_parameter_t parameters_for(const CrfOptions& options) {
  lbfgs_parameter_t parameters;
  lbfgs_parameter_init(&parameters);
  parameters.epsilon = parameters.delta = options.tolerance;
  parameters.past = 10;
  parameters.orthantwise_c = options.l1;
  if (options.l1 > 0) parameters.linesearch = LBFGS_LINESEARCH_BACKTRACKING;
  return parameters;
}

/// What liblbfgs calls back. No exception may pass through its C frames, so one is held for later.
struct Descent {
  detail::CrfObjective& objective;
  const CrfOptions& options;
  std::vector<double> history = {};
  CrfStop stopped = CrfStop::stalled;
  std::exception_ptr error = nullptr;

  static double evaluate(void* descent, const double* weights, double* gradient, int count,
                         double /*step*/) {
    auto& self = *static_cast<Descent*>(descent);
    const auto size = static_cast<std::size_t>(count);
    // After a step too small to change anything, liblbfgs divides zero by zero. It then rejects
    // this loss, and goes back to the last weights.
    if (!std::all_of(weights, weights + size, [](double x) { return std::isfinite(x); }))
      return NAN;
    try {
      const double loss = self.objective.evaluate({weights, size}, {gradient, size});
      if (self.history.empty()) self.history.push_back(loss);
      return loss;
    } catch (...) {
      self.error = std::current_exception();
      std::fill_n(gradient, size, 0);  // This looks like a minimum, which ends the line search.
      return 0;
    }
  }

  static int report(void* descent, const double* /*weights*/, const double* /*gradient*/,
                    double loss, double /*weight_norm*/, double /*gradient_norm*/, double /*step*/,
                    int /*count*/, int /*iteration*/, int /*evaluations*/) {
    auto& self = *static_cast<Descent*>(descent);
    try {
      if (!self.error && self.goes_on(loss)) return 0;
    } catch (...) {
      self.error = std::current_exception();
    }
    return LBFGSERR_CANCELED;
  }

  bool goes_on(double loss) {
    const std::size_t iterations = history.size();
    history.push_back(loss);
    if (options.progress && !options.progress(iterations, loss)) {
      stopped = CrfStop::interrupted;
      return false;
    }
    if (iterations == options.max_iterations) stopped = CrfStop::max_iterations;
    return iterations < options.max_iterations;
  }
};

}  // namespace

std::string_view stop_name(CrfStop stop) {
  constexpr std::string_view names[]{"converged", "max_iterations", "interrupted", "stalled"};
  return names[static_cast<std::size_t>(stop)];
}

CrfFit train_crf(const CrfData& data, const CrfOptions& options) {
  check_options(options);
  detail::CrfObjective objective(data, options);
  const auto count = static_cast<int>(objective.size());
  const std::unique_ptr<double, decltype(&lbfgs_free)> memory(lbfgs_malloc(count), lbfgs_free);
  if (!memory) throw std::bad_alloc();
  const std::span weights(memory.get(), objective.size());
  std::ranges::fill(weights, 0);

  Descent descent{objective, options};
  lbfgs_parameter_t parameters = parameters_for(options);
  const int status = lbfgs(count, weights.data(), nullptr, Descent::evaluate, Descent::report,
                           &descent, &parameters);
  if (descent.error) std::rethrow_exception(descent.error);
  if (status == LBFGSERR_OUTOFMEMORY) throw std::bad_alloc();
  if (status >= 0) descent.stopped = CrfStop::converged;

  CrfFit fit{objective.model(weights), descent.history.back(), descent.history.size() - 1,
             descent.stopped,          descent.history,        objective.warnings()};
  if (fit.stopped == CrfStop::stalled && options.tolerance > 0) {
    fit.warnings.push_back(fmt::format(
        "training stalled after {} iterations; if some features have large values, scale them down",
        fit.iterations));
  }
  return fit;
}

}  // namespace trellis
