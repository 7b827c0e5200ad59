#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <trellis/errors.hpp>
#include <trellis/models/data_checks.hpp>
#include <trellis/models/densities.hpp>
#include <trellis/models/family.hpp>
#include <trellis/models/random.hpp>
#include <trellis/models/statistics.hpp>
#include <utility>
#include <vector>

namespace trellis::detail {

/// What Emission holds. See there for the meaning of each member.
class AnyFamily {
 public:
  using Pointer = std::shared_ptr<const AnyFamily>;
  using Row = std::span<const double>;

  virtual ~AnyFamily() = default;
  virtual std::string_view name() const = 0;
  virtual std::size_t states() const = 0;
  virtual std::size_t columns() const = 0;
  virtual std::size_t covariates() const = 0;
  virtual const Alphabet* alphabet(std::size_t column) const = 0;
  virtual bool is_discrete(std::size_t column) const = 0;
  virtual bool is_circular(std::size_t column) const = 0;
  virtual std::vector<std::string> warnings() const = 0;
  virtual std::optional<Fault> find_fault(const Series& series) const = 0;
  virtual void fill(const DensityRequest& request) const = 0;
  virtual bool fill_weights(const DensityRequest& request) const = 0;
  virtual void sample(std::size_t state, Random& random, std::span<double> row) const = 0;
  virtual double expected_value(std::size_t state, Row row, std::size_t column) const = 0;
  virtual double cdf(std::size_t state, Row row, std::size_t column, Tail tail) const = 0;
  virtual EmissionStatistics statistics(const Series& series,
                                        const Table<double>& weights) const = 0;
  virtual Pointer fitted(const EmissionStatistics& statistics, UpdateRules& rules) const = 0;
  virtual Pointer started(const Series& series, const Table<double>& weights,
                          UpdateRules& rules) const = 0;
  virtual double smoothed_log_sum() const = 0;
  virtual std::size_t free_parameters(const UpdateRules& rules) const = 0;

 protected:
  [[noreturn]] void lacks(std::string_view member, std::string_view purpose) const;
};

/// Supplies what a family leaves out.
template <Family F>
class HeldFamily final : public AnyFamily {
 public:
  explicit HeldFamily(F family) : family_(std::move(family)) {}

  const F& family() const { return family_; }

  std::string_view name() const override {
    if constexpr (requires { F::name; }) return F::name;
    return "custom";
  }
  std::size_t states() const override { return family_.states(); }
  std::size_t columns() const override {
    if constexpr (MultivariateFamily<F>) return family_.columns();
    return 1;
  }
  std::size_t covariates() const override {
    if constexpr (requires { family_.covariates(); }) return family_.covariates();
    return 0;
  }
  const Alphabet* alphabet(std::size_t column) const override {
    if constexpr (requires { family_.alphabet(column); }) {
      if (column < columns()) return family_.alphabet(column);
    }
    return nullptr;
  }
  bool is_discrete([[maybe_unused]] std::size_t column) const override {
    if constexpr (requires { family_.is_discrete(column); }) return family_.is_discrete(column);
    if constexpr (requires { F::discrete; }) return F::discrete;
    return false;
  }
  bool is_circular([[maybe_unused]] std::size_t column) const override {
    if constexpr (requires { family_.is_circular(column); }) return family_.is_circular(column);
    return false;
  }
  std::vector<std::string> warnings() const override {
    if constexpr (requires { family_.warnings(); }) return family_.warnings();
    return {};
  }

  std::optional<Fault> find_fault(const Series& series) const override {
    if constexpr (requires { family_.find_fault(series); }) {
      return family_.find_fault(series);
    } else if constexpr (requires { family_.fault(0.0); }) {
      if constexpr (requires { family_.highest_count(); }) {
        if (all_counts(series, family_.highest_count())) return std::nullopt;
      }
      for (std::size_t row = 0; row < series.rows(); ++row) {
        const double x = series(row);
        if (!std::isfinite(x)) [[unlikely]] {
          if (!is_missing(x)) return fault_at(series, row, 0, "is not a finite number");
        } else if (const std::string_view cause = family_.fault(x); !cause.empty()) [[unlikely]] {
          return fault_at(series, row, 0, cause);
        }
      }
      if (is_discrete(0)) return std::nullopt;
    }
    const auto densities = [this](const DensityRequest& request) { fill(request); };
    return find_unusable(own(series), {states(), columns() - covariates(), densities});
  }

  void fill(const DensityRequest& request) const override { fill_densities(family_, request); }
  bool fill_weights([[maybe_unused]] const DensityRequest& request) const override {
    if constexpr (requires { family_.fill_weights(request); }) return family_.fill_weights(request);
    return false;
  }

  void sample(std::size_t state, Random& random, std::span<double> row) const override {
    if constexpr (requires { family_.sample(state, random); }) {
      row[0] = family_.sample(state, random);
    } else if constexpr (requires { family_.sample(state, random, row); }) {
      family_.sample(state, random, row.first(columns()));
    } else {
      lacks("sample", "simulation");
    }
  }

  double expected_value([[maybe_unused]] std::size_t state, [[maybe_unused]] Row row,
                        [[maybe_unused]] std::size_t column) const override {
    if constexpr (requires { family_.expected_value(state); }) return family_.expected_value(state);
    if constexpr (requires { family_.expected_value(state, row, column); }) {
      return family_.expected_value(state, row, column);
    }
    return missing;
  }

  double cdf(std::size_t state, Row row, std::size_t column, Tail tail) const override {
    if constexpr (requires { family_.cdf(state, row, column, tail); }) {
      return family_.cdf(state, row, column, tail);
    } else if constexpr (requires { family_.cdf(state, 0.0, tail); }) {
      return family_.cdf(state, row[0], tail);
    } else if constexpr (requires { family_.cdf(state, 0.0); }) {
      const double below = family_.cdf(state, row[0]);
      return tail == Tail::lower ? below : 1 - below;
    } else {
      lacks("cdf", "an interval or a residual");
    }
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const override {
    if constexpr (requires { family_.statistics(series, weights); }) {
      return family_.statistics(own(series), weights);
    } else {
      return {.samples = weighted_samples(own(series), weights)};
    }
  }

  Pointer fitted(const EmissionStatistics& statistics, UpdateRules& rules) const override {
    if constexpr (requires { family_.fitted(statistics, rules); }) {
      return std::make_shared<HeldFamily>(family_.fitted(statistics, rules));
    } else {
      lacks("fitted", "fitting");
    }
  }

  Pointer started(const Series& series, const Table<double>& weights,
                  UpdateRules& rules) const override {
    if constexpr (requires { family_.started(series, weights, rules); }) {
      return std::make_shared<HeldFamily>(family_.started(own(series), weights, rules));
    } else {
      return fitted(statistics(series, weights), rules);
    }
  }

  double smoothed_log_sum() const override {
    if constexpr (requires { family_.smoothed_log_sum(); }) return family_.smoothed_log_sum();
    return 0;
  }

  std::size_t free_parameters(const UpdateRules& rules) const override {
    if constexpr (requires { family_.free_parameters(rules); }) {
      return family_.free_parameters(rules);
    } else {
      lacks("free_parameters", "AIC or BIC");
    }
  }

 private:
  Series own(const Series& series) const { return series.some_columns(0, columns()); }

  F family_;
};

}  // namespace trellis::detail
