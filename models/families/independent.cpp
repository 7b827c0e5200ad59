#include <algorithm>
#include <array>
#include <trellis/models/families/independent.hpp>
#include <trellis/models/family_choice.hpp>

namespace trellis {
namespace {

/// Makes each column with update(column, rules), under that column's floor.
template <class Update>
Independent column_by_column(std::size_t columns, UpdateRules& rules, Update update) {
  std::vector<Emission> parts;
  for (std::size_t column = 0; column < columns; ++column) {
    UpdateRules inner = rules;
    inner.scales = {rules.scales.at(column)};
    parts.push_back(update(column, inner));
    rules.collapsed = inner.collapsed;
  }
  return Independent(std::move(parts));
}

}  // namespace

Independent::Independent(std::vector<Emission> columns) : Parametrised({std::move(columns)}) {
  if (parameters_.columns.empty())
    throw InvalidInput("columns is empty; it needs a family for each");
  for (std::size_t column = 0; column < parameters_.columns.size(); ++column) {
    if (part(column).columns() != 1) {
      throw InvalidInput("the family of column {} reads {} columns; it must read one", column,
                         part(column).columns());
    }
    if (part(column).states() != states()) {
      throw InvalidInput("the family of column {} has {} states, but that of column 0 has {}",
                         column, part(column).states(), states());
    }
  }
}

Independent Independent::placeholder(std::size_t states, const Series& series,
                                     const FamilyChoice& choice) {
  if (choice.parts.size() != series.columns()) {
    throw InvalidInput("the {} family needs a family for each of the {} columns, but {} were named",
                       name, series.columns(), choice.parts.size());
  }
  std::vector<Emission> parts;
  for (std::size_t column = 0; column < series.columns(); ++column) {
    FamilyChoice inner{
        .name = choice.parts[column], .components = choice.components, .trials = choice.trials};
    if (column < choice.alphabets.size()) inner.alphabets = {choice.alphabets[column]};
    parts.push_back(detail::placeholder(inner, states, series.some_columns(column, 1)));
  }
  return Independent(std::move(parts));
}

std::vector<std::string> Independent::warnings() const {
  std::vector<std::string> all;
  for (std::size_t column = 0; column < columns(); ++column) {
    for (const std::string& warning : part(column).warnings()) {
      all.push_back(fmt::format("column {}: {}", column, warning));
    }
  }
  return all;
}

std::optional<Fault> Independent::find_fault(const Series& series) const {
  for (std::size_t column = 0; column < columns(); ++column) {
    if (auto fault = part(column).find_fault(series.some_columns(column, 1))) {
      fault->column = column;
      return fault;
    }
  }
  return std::nullopt;
}

void Independent::fill(const DensityRequest& request) const {
  constexpr std::size_t most_steps = 64;
  constexpr std::size_t most_states = 16;
  std::array<double, most_steps * most_states> buffer;
  const UnaryBlock<double> more{buffer.data(), 1, most_steps};

  part(0).fill(request);
  for (std::size_t column = 1; column < columns(); ++column) {
    const Series series = request.series.some_columns(column, 1);
    for (std::size_t done = 0; done < request.steps.size(); done += most_steps) {
      const auto steps =
          request.steps.subspan(done, std::min(most_steps, request.steps.size() - done));
      for (std::size_t first = 0; first < request.states; first += most_states) {
        const std::size_t count = std::min(most_states, request.states - first);
        part(column).fill({series, steps, request.first_state + first, count, more});
        for (std::size_t k = 0; k < count; ++k) {
          for (std::size_t i = 0; i < steps.size(); ++i) {
            request.block(done + i, first + k) += more(i, k);
          }
        }
      }
    }
  }
}

EmissionStatistics Independent::statistics(const Series& series,
                                           const Table<double>& weights) const {
  EmissionStatistics result;
  for (std::size_t column = 0; column < columns(); ++column) {
    result.parts.push_back(part(column).statistics(series.some_columns(column, 1), weights));
  }
  return result;
}

Independent Independent::fitted(const EmissionStatistics& statistics, UpdateRules& rules) const {
  return column_by_column(columns(), rules, [&](std::size_t column, UpdateRules& inner) {
    return part(column).fitted(statistics.parts[column], inner);
  });
}

Independent Independent::started(const Series& series, const Table<double>& weights,
                                 UpdateRules& rules) const {
  return column_by_column(columns(), rules, [&](std::size_t column, UpdateRules& inner) {
    return part(column).started(series.some_columns(column, 1), weights, inner);
  });
}

double Independent::smoothed_log_sum() const {
  double sum = 0;
  for (const Emission& column : parameters_.columns) sum += column.smoothed_log_sum();
  return sum;
}

std::size_t Independent::free_parameters(const UpdateRules& rules) const {
  std::size_t sum = 0;
  for (const Emission& column : parameters_.columns) sum += column.free_parameters(rules);
  return sum;
}

}  // namespace trellis
