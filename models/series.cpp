#include <algorithm>
#include <trellis/errors.hpp>
#include <trellis/models/series.hpp>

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

}  // namespace trellis
