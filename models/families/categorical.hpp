#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <trellis/detail/row_picker.hpp>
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

  double highest_count() const { return static_cast<double>(symbols() - 1); }
  std::string_view fault(double x) const {
    if (detail::is_whole_up_to(x, highest_count())) return {};
    return fault_;
  }

  double log_density(std::size_t state, double x) const {
    return logs_.row(static_cast<std::size_t>(x))[state];
  }
  void fill(const DensityRequest& request) const;
  bool fill_weights(const DensityRequest& request) const;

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
  void tabulate();

  Alphabet alphabet_;
  detail::RowPicker<double> weights_;  ///< Symbol by state.
  detail::RowPicker<double> logs_;
  std::string fault_;
  std::vector<std::string> warnings_;
};

/// The job behind `fill` and `fill_weights`.
struct Categorical::Densities {
  using Result = void;
  const detail::RowPicker<double>& table;
  double absent;  ///< What a missing observation gets.
  const DensityRequest& request;

  template <Isa isa>
  [[gnu::flatten]] void run() const {
    using N = Lanes<double, isa>;
    constexpr std::size_t width = width_of<N>;
    constexpr std::size_t chunk = 256;
    const auto [series, steps, first_state, states, block] = request;
    std::array<double, chunk + width> symbols;
    for (std::size_t done = 0; done < steps.size(); done += chunk) {
      const std::size_t count = std::min(chunk, steps.size() - done);
      detail::read_steps<N>(series, steps.subspan(done, count), symbols.data());
      std::size_t i = 0;
      for (; block.step_stride == 1 && i + (4 * width) <= count; i += 4 * width) {
        fill_registers<N, 4>(&symbols[i], &block(done + i, 0), block.state_stride);
      }
      for (; block.step_stride == 1 && i + width <= count; i += width) {
        fill_registers<N, 1>(&symbols[i], &block(done + i, 0), block.state_stride);
      }
      for (; i < count; ++i) fill_step(symbols[i], &block(done + i, 0), block.state_stride);
    }
  }

 private:
  template <Number N, std::size_t count>
  void fill_registers(const double* symbols, double* out, std::size_t stride) const {
    std::array<typename N::Condition, count> observed;
    std::array<N, count> rows;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      const N x = load<N>(symbols + (i * width_of<N>));
      observed[i] = x >= 0;
      rows[i] = select(observed[i], x, N(0));
    }
    table.pick(rows, request.first_state, request.states,
               [=, gap = N(absent)](std::size_t i, std::size_t k, N entry) {
                 store(out + (k * stride) + (i * width_of<N>), select(observed[i], entry, gap));
               });
  }

  void fill_step(double x, double* out, std::size_t stride) const {
    const bool observed = !is_missing(x);
    const double* const row = table.row(observed ? static_cast<int>(x) : 0) + request.first_state;
    if (observed && stride == 1) {
      std::copy_n(row, request.states, out);
    } else {
      for (std::size_t k = 0; k < request.states; ++k) out[k * stride] = observed ? row[k] : absent;
    }
  }
};

}  // namespace trellis
