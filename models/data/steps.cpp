#include <algorithm>
#include <trellis/errors.hpp>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/spacing.hpp>
#include <trellis/models/data/steps.hpp>
#include <unordered_map>
#include <utility>

namespace trellis::detail {
namespace {

void refuse_totals(const TextTable& table, const Roles& roles) {
  const std::size_t last = table.rows() - 1;
  for (std::size_t column = 0; last > 0 && column < table.columns(); ++column) {
    const std::string_view cell = table(last, column);
    if ((column == 0 || column == roles.sequence || column == roles.time) &&
        std::ranges::count(roles.values, column) == 0 && cell != table(last - 1, column) &&
        is_one_of(cell, {"total", "totals", "total:", "sum", "grand total"})) {
      throw InvalidInput("{}: {} marks a row of totals, which is no observation; remove the row",
                         table.place(last, column), excerpt(cell));
    }
  }
}

/// Gathers the rows of each sequence, which need not be adjacent, and keeps their order.
void group_by_name(const TextTable& table, std::size_t column, Steps& steps) {
  std::unordered_map<std::string_view, std::uint32_t> numbers;
  std::vector<std::uint32_t> sequence_of(table.rows());
  std::uint32_t current = 0;
  for (const std::uint32_t row : steps.rows) {
    const bool continues = table.is_empty(row) && !steps.names.empty();
    const std::string_view name = continues ? "" : sequence_name(table, row, column);
    if (!continues && (steps.names.empty() || name != steps.names[current])) {
      current = numbers.try_emplace(name, numbers.size()).first->second;
      if (current == steps.names.size()) {
        steps.names.emplace_back(name);
        steps.lengths.push_back(0);
      }
    }
    sequence_of[row] = current;
    ++steps.lengths[current];
  }
  const auto sequence = [&](std::uint32_t row) { return std::pair(sequence_of[row], row); };
  if (!std::ranges::is_sorted(steps.rows, {}, sequence)) {
    std::ranges::sort(steps.rows, {}, sequence);
  }
}

/// A slip in typing a name would otherwise split a sequence unnoticed.
void check_names(const TextTable& table, const std::vector<std::string>& names,
                 std::vector<std::string>& warnings) {
  std::unordered_map<std::string, std::string_view> spellings;
  for (const std::string& name : names) {
    const auto [first, is_new] = spellings.try_emplace(lower_case(trimmed(name)), name);
    if (is_new) continue;
    warnings.push_back(
        fmt::format("{}: {} and {} are spelled differently, and so are two sequences",
                    table.source(), excerpt(first->second), excerpt(name)));
    return;
  }
}

void check_spacing(const TextTable& table, std::size_t column, const Steps& steps,
                   std::vector<std::string>& warnings) {
  SpacingCheck spacing;
  std::size_t step = 0;
  for (const std::size_t length : steps.lengths) {
    spacing.start_sequence();
    for (const std::size_t end = step + length; step < end; ++step) {
      spacing.see(table, steps.rows[step], column);
    }
  }
  if (const std::string* warning = spacing.warning()) warnings.push_back(*warning);
}

}  // namespace

std::string_view sequence_name(const TextTable& table, std::size_t row, std::size_t column) {
  if (!table(row, column).empty()) return table(row, column);
  throw InvalidInput("{}: the cell is empty; every row must name its sequence",
                     table.place(row, column));
}

EmptyRows meaning_of(EmptyRow row, const TextTable& table, const Roles& roles,
                     std::vector<std::string>& warnings) {
  const std::string place = fmt::format("{}, line {}", table.source(), row.line);
  constexpr std::string_view advice = "pass --empty-rows missing, skip or split";
  if (!roles.rows_are_labelled && table.columns() > 1 && row.is_blank) {
    throw InvalidInput(
        "{}: a blank line could be a missing step, nothing, or the end of a sequence; {}", place,
        advice);
  }
  // A step would have had its label.
  const EmptyRows meaning = roles.rows_are_labelled ? EmptyRows::skip : EmptyRows::keep;
  warnings.push_back(
      fmt::format("{}: empty rows such as this one are {}; to choose, {}", place,
                  meaning == EmptyRows::skip ? "skipped" : "read as missing observations", advice));
  return meaning;
}

Steps find_steps(const TextTable& table, const Roles& roles, const DataOptions& options,
                 std::vector<std::string>& warnings) {
  if (!table.is_conll()) refuse_totals(table, roles);
  std::optional<EmptyRows> empty_rows = options.empty_rows;
  Steps steps;
  steps.rows.reserve(table.rows());
  std::size_t start = 0;
  const auto end_sequence = [&] {
    if (roles.sequence || steps.rows.size() == start) return;
    steps.lengths.push_back(steps.rows.size() - std::exchange(start, steps.rows.size()));
    steps.names.push_back(std::to_string(steps.lengths.size()));
  };
  for (std::uint32_t row = 0; row < table.rows(); ++row) {
    if (table.is_empty(row)) {
      if (!empty_rows) {
        empty_rows = meaning_of({table.line(row), table.is_blank(row)}, table, roles, warnings);
      }
      if (empty_rows == EmptyRows::split) end_sequence();
      if (empty_rows != EmptyRows::keep) continue;
    }
    steps.rows.push_back(row);
  }
  end_sequence();
  if (roles.sequence) {
    group_by_name(table, *roles.sequence, steps);
    check_names(table, steps.names, warnings);
  }
  if (roles.time) check_spacing(table, *roles.time, steps, warnings);
  return steps;
}

}  // namespace trellis::detail
