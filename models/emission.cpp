#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <trellis/models/emission.hpp>

namespace trellis {

void Sequences::join(std::span<const Series> parts) {
  const std::size_t columns = parts.empty() ? 1 : parts.front().columns();
  std::size_t rows = 0;
  for (const Series& part : parts) {
    if (part.columns() != columns) {
      throw InvalidInput("sequence {} has {} columns, but sequence 0 has {}", lengths_.size(),
                         part.columns(), columns);
    }
    lengths_.push_back(part.rows());
    rows += part.rows();
  }
  Table<double> joined(rows, columns);
  auto next = joined.entries().begin();
  for (const Series& part : parts) {
    for (std::size_t row = 0; row < part.rows(); ++row) {
      next = std::ranges::copy(part.row(row), next).out;
    }
  }
  series_ = std::move(joined);
}

namespace detail {

void AnyFamily::lacks(std::string_view member, std::string_view purpose) const {
  throw InvalidInput("the {} family has no `{}`, which {} needs", name(), member, purpose);
}

Fault fault_at(const Series& series, std::size_t row, std::size_t column, std::string_view cause) {
  return {row, column, fmt::format("{} {}", series(row, column), cause)};
}

namespace {

/// A sum is finite only if all of its terms are. Several run side by side, as each waits on itself.
bool all_finite(const Series& series, std::size_t column) {
  std::array<double, 8> sums{};
  std::size_t row = 0;
  for (; row + sums.size() <= series.rows(); row += sums.size()) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += series(row + i, column);
  }
  for (; row < series.rows(); ++row) sums[0] += series(row, column);
  return std::isfinite(std::reduce(sums.begin(), sums.end()));
}

}  // namespace

std::optional<Fault> find_non_finite(const Series& series, std::size_t first_covariate) {
  for (std::size_t column = 0; column < series.columns(); ++column) {
    const bool needed = column >= first_covariate;
    if (all_finite(series, column)) continue;
    for (std::size_t row = 0; row < series.rows(); ++row) {
      const double x = series(row, column);
      if (std::isfinite(x)) [[likely]] {
        continue;
      }
      if (!is_missing(x)) return fault_at(series, row, column, "is not a finite number");
      if (needed) return Fault{row, column, "a covariate is missing; every step needs them all"};
    }
  }
  return std::nullopt;
}

}  // namespace detail
}  // namespace trellis
