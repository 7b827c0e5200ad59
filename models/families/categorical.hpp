#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <trellis/models/families/support.hpp>
#include <vector>

namespace trellis {

struct CategoricalParameters {
  Table<double> probabilities;  ///< State by symbol.
  std::vector<std::string> symbols;
  std::optional<std::string> unknown;  ///< The symbol that stands for any that is not listed.
};

/// An observation is the index of a symbol.
class Categorical : public detail::Parametrised<CategoricalParameters> {
 public:
  static constexpr std::string_view name = "categorical";
  static constexpr bool discrete = true;

  /// Symbols are "0", "1", .. by default.
  explicit Categorical(Table<double> probabilities, std::vector<std::string> symbols = {},
                       std::optional<std::string> unknown = {});
  Categorical(std::initializer_list<std::initializer_list<double>> probabilities)
      : Categorical(Table<double>(probabilities)) {}

  static Categorical placeholder(std::size_t states, const Series& series,
                                 const FamilyChoice& choice);

  std::size_t states() const { return parameters_.probabilities.rows(); }
  std::size_t symbols() const { return parameters_.probabilities.columns(); }
  const Alphabet* alphabet(std::size_t /*column*/) const { return &alphabet_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  std::string_view fault(double x) const {
    if (detail::is_whole_up_to(x, static_cast<double>(symbols() - 1))) return {};
    return fault_;
  }

  /// In lanes it compares with every symbol, which beats a lookup if there are few.
  template <Number N>
  N log_density(std::size_t state, N x) const {
    if constexpr (width_of<N> == 1) {
      return logs_(static_cast<std::size_t>(x), state);
    } else {
      N result = logs_(0, state);
      N index = 0;
      for (std::size_t symbol = 1; symbol < symbols(); ++symbol) {
        index += 1;
        result = select(x == index, N(logs_(symbol, state)), result);
      }
      return result;
    }
  }
  void fill(const DensityRequest& request) const;

  double sample(std::size_t state, Random& random) const {
    return static_cast<double>(draw_index(random, parameters_.probabilities.row(state)));
  }
  /// In the order of the symbols.
  double cdf(std::size_t state, double x) const;

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const;
  Categorical fitted(const EmissionStatistics& statistics, const UpdateRules& rules) const;
  double smoothed_log_sum() const;
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * (symbols() - 1) * rules.updated({"probabilities"});
  }

  struct Densities;

 private:
  void take_logs();

  Alphabet alphabet_;
  Table<double> logs_;  ///< Symbol by state, and then a row of zeros for a missing observation.
  std::string fault_;
  std::vector<std::string> warnings_;
};

/// The job behind `fill`.
struct Categorical::Densities {
  using Result = void;
  const Categorical& family;
  const DensityRequest& request;

  template <Isa isa>
  void run() const {
    const UnaryBlock<double> block = request.block;
    if (block.step_stride == 1 && family.symbols() <= width_of<NumberOn<double, isa>>) {
      detail::UnivariateDensities<Categorical>{family, request}.run<isa>();
      return;
    }
    const std::size_t states = request.states;
    const auto absent = static_cast<double>(family.symbols());
    std::array<const double*, 64> rows;
    for (std::size_t done = 0; done < request.steps.size(); done += rows.size()) {
      const std::size_t count = std::min(rows.size(), request.steps.size() - done);
      for (std::size_t i = 0; i < count; ++i) {
        const double x = request.series(request.steps[done + i]);
        rows[i] = &family.logs_(static_cast<int>(is_missing(x) ? absent : x), request.first_state);
      }
      if (block.step_stride == 1) {
        for (std::size_t k = 0; k < states; ++k) {
          double* const out = &block(done, k);
          for (std::size_t i = 0; i < count; ++i) out[i] = rows[i][k];
        }
      } else {
        for (std::size_t i = 0; i < count; ++i) {
          double* const out = &block(done + i, 0);
          for (std::size_t k = 0; k < states; ++k) out[k] = rows[i][k];
        }
      }
    }
  }
};

}  // namespace trellis
