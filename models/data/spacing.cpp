#include <algorithm>
#include <trellis/errors.hpp>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/spacing.hpp>

namespace trellis::detail {

void SpacingCheck::start_sequence() {
  for (Reading& reading : readings_) reading.last = missing;
}

void SpacingCheck::see(const TextTable& table, std::size_t row, std::size_t column) {
  const std::string_view cell = table(row, column);
  const auto times = parse_time(cell);
  for (std::size_t index = 0; index < times.size(); ++index) {
    Reading& reading = readings_[index];
    if (!reading.is_readable) continue;
    const double time = times[index];
    reading.is_readable = !is_missing(time) || cell.empty();
    if (!is_missing(reading.last) && !is_missing(time)) {
      const double gap = time > reading.last ? time - reading.last : infinity<double>;
      if (gap > reading.most_gap) {
        reading.warning = fmt::format(
            "{}: {} follows {}, so there is a gap or the rows are out of order. Each row still "
            "counts as one step; add rows of NA to keep the time",
            table.place(row, column), excerpt(cell), excerpt(last_cell_));
        reading.most_gap = gap;
      }
      reading.least_gap = std::min(reading.least_gap, gap);
    }
    reading.last = time;
  }
  last_cell_ = cell;
}

const std::string* SpacingCheck::warning() const {
  const std::string* found = nullptr;
  for (const Reading& reading : readings_) {
    if (!reading.is_readable) continue;
    // Months and years differ a little in length.
    if (reading.most_gap < 1.5 * reading.least_gap) return nullptr;
    if (found == nullptr) found = &reading.warning;
  }
  return found;
}

}  // namespace trellis::detail
