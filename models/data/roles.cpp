#include <algorithm>
#include <cmath>
#include <trellis/errors.hpp>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/layout.hpp>
#include <trellis/models/data/roles.hpp>
#include <trellis/models/data/values.hpp>
#include <utility>

namespace trellis::detail {
namespace {

using Columns = std::vector<std::size_t>;

template <std::predicate<std::string_view> Test>
bool any_cell(const TextTable& table, std::size_t column, Test test) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!table(row, column).empty() && test(table(row, column))) return true;
  }
  return false;
}

bool holds_dates(const TextTable& table, std::size_t column) {
  std::size_t dates = 0;
  std::size_t filled = 0;
  for (std::size_t row = 0; row < std::min(table.rows(), sample_rows); ++row) {
    filled += table(row, column).empty() ? 0 : 1;
    dates += looks_like_date(table(row, column)) ? 1 : 0;
  }
  return 2 * dates > filled;
}

/// Whether the column holds numbers, and every change between rows of one sequence passes the test.
template <std::predicate<double> Test>
bool every_change(const TextTable& table, std::size_t column, std::optional<std::size_t> sequence,
                  Test test) {
  std::optional<std::size_t> last_row;
  double last = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.is_empty(row)) continue;
    auto value = parse_number(table(row, column));
    if (!value) value = parse_number(table(row, column), {.decimal_mark = ','});
    if (!value) return false;
    const bool continues =
        last_row && (!sequence || table(row, *sequence) == table(*last_row, *sequence));
    if (continues && !test(*value - last)) return false;
    last_row = row;
    last = *value;
  }
  return true;
}

/// Whether it rises by 1, or else by any equal strides. Under five rows could do so by chance.
bool counts_up(const TextTable& table, std::size_t column, std::optional<std::size_t> sequence,
               bool by_any_stride) {
  std::size_t changes = 0;
  double stride = 1;
  const auto is_stride = [&](double change) {
    if (++changes == 1 && by_any_stride) stride = change;
    return std::abs(change - stride) < 1e-6 * stride;
  };
  return every_change(table, column, sequence, is_stride) && changes >= 4;
}

/// In rising order of how well it labels a row.
enum class Label { none, counter, index, time, date };

/// Unless a column is to spare, one that rises in strides other than 1 is likelier a covariate.
Label label_kind(const TextTable& table, std::size_t column, std::optional<std::size_t> sequence,
                 bool is_to_spare) {
  const std::string& name = table.name(column);
  if (holds_dates(table, column)) return Label::date;
  if (names_a_time(name)) return same_word(name, "Unnamed: 0") ? Label::index : Label::time;
  if (may_name_a_time(name) &&
      (every_change(table, column, sequence, [](double change) { return change > 0; }) ||
       every_change(table, column, sequence, [](double change) { return change < 0; }))) {
    return Label::time;
  }
  if (column == 0 && table.has_header() && name.empty()) return Label::index;
  if (name.find_first_of("0123456789") != std::string::npos) return Label::none;  // x1, x2, ..
  return counts_up(table, column, sequence, is_to_spare) ? Label::counter : Label::none;
}

/// A column that stands alone is the observation, unless both its name and its values deny it.
void refuse_lone_index(const TextTable& table, std::size_t column,
                       std::optional<std::size_t> sequence) {
  const std::string& name = table.name(column);
  if ((names_a_time(name) || may_name_a_time(name)) && counts_up(table, column, sequence, true)) {
    throw InvalidInput(
        "{}: column {} is an index, and there is no other; if it is the observation, pass --column",
        table.source(), table.label(column));
  }
}

/// Whether any cell could be a value of one of the types.
bool could_hold_values(const TextTable& table, std::size_t column, const ColumnTypes& types) {
  return std::ranges::any_of(types.alphabets, [&](const std::optional<Alphabet>& alphabet) {
    if (!alphabet) return any_cell(table, column, looks_numeric);
    const SymbolIndex index(*alphabet);
    return any_cell(table, column, [&](std::string_view cell) {
      return !means_missing(cell) && (alphabet->symbols.empty() || index.find(cell));
    });
  });
}

/// Moves the columns that pass the test to the end of `removed`, unless that would leave none.
template <std::predicate<std::size_t> Test>
void set_aside(Columns& columns, Columns& removed, Test test) {
  Columns kept;
  Columns others;
  for (const std::size_t column : columns) (test(column) ? others : kept).push_back(column);
  if (kept.empty()) return;
  columns = kept;
  removed.insert(removed.end(), others.begin(), others.end());
}

[[noreturn]] void refuse_count(const TextTable& table, const Columns& values, const Columns& labels,
                               std::size_t wanted) {
  std::string advice = "choose with --column";
  if (values.size() > wanted && !table.has_header() && table.delimiter() == ',') {
    advice += ", or if the commas are decimal marks, pass --decimal comma";
  } else if (values.size() < wanted && !labels.empty()) {
    advice += fmt::format(" (not counted, as labels: {})", table.labels(labels));
  } else if (values.size() == 1 && table.columns() == 1) {
    advice = "if something other than commas, semicolons or tabs separates them, pass --delimiter";
  }
  throw InvalidInput("{}: the model takes {} {}, but the data have {}{}; {}", table.source(),
                     wanted, wanted == 1 ? "column" : "columns", values.size(),
                     values.empty() ? "" : ": " + table.labels(values), advice);
}

Columns named_columns(const TextTable& table, const std::vector<std::string>& names) {
  Columns columns;
  for (const std::string& name : names) columns.push_back(table.column(name));
  return columns;
}

/// The columns that no option claims and that are more than a trailing delimiter.
Columns unclaimed_columns(const TextTable& table, const Columns& claimed) {
  Columns columns;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const bool is_used =
        !table.name(column).empty() || any_cell(table, column, [](auto) { return true; });
    if (is_used && std::ranges::count(claimed, column) == 0) columns.push_back(column);
  }
  return columns;
}

/// A time with gaps and an unusual name looks like any other column of numbers, but for this.
void warn_if_rising(const TextTable& table, const Roles& roles,
                    std::vector<std::string>& warnings) {
  for (const std::size_t column : roles.values) {
    std::size_t changes = 0;
    const auto rises = [&](double change) { return ++changes > 0 && change > 0; };
    if (!every_change(table, column, roles.sequence, rises) || changes < 10) continue;
    warnings.push_back(fmt::format(
        "{}: column {} only rises; if it is a time or an index, choose the others with --column",
        table.source(), table.label(column)));
    return;
  }
}

/// In a file of states, the last column with the most of them. Otherwise the first columns.
Columns conll_values(const TextTable& table, Columns columns, const ColumnTypes& types,
                     std::size_t wanted) {
  if (columns.size() > 1 && table.name(columns[0]) == "id") columns.erase(columns.begin());
  if (types.holds_states) {
    const SymbolIndex states(*types.alphabets[0]);
    const auto matches = [&](std::size_t column) {
      std::size_t count = 0;
      for (std::size_t row = 0; row < std::min(table.rows(), sample_rows); ++row) {
        count += states.find(table(row, column)) ? 1 : 0;
      }
      return std::pair(count, column);
    };
    if (!columns.empty()) return {std::ranges::max(columns, {}, matches)};
  }
  columns.resize(std::min(columns.size(), wanted));
  return columns;
}

/// The model's own columns that the options leave to be found; none unless the table has them all.
Columns columns_of_model(const TextTable& table, const DataOptions& options) {
  Columns columns;
  while (columns.size() + options.covariates.size() < options.model_columns.size()) {
    const auto column = table.find(options.model_columns[columns.size()]);
    if (!column) return {};
    columns.push_back(*column);
  }
  return columns;
}

/// Columns with other names than the model's are taken in their order, unless one of its names
/// shows that to be wrong.
void compare_with_model(const TextTable& table, const Columns& values, const DataOptions& options,
                        std::vector<std::string>& warnings) {
  const std::vector<std::string>& names = options.model_columns;
  if (!table.has_header() || names.size() != values.size()) return;
  bool differs = false;
  bool is_misplaced = false;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (same_word(table.name(values[index]), names[index])) continue;
    differs = true;
    is_misplaced |= table.find(names[index]).has_value();
  }
  if (!differs) return;
  const std::string mismatch =
      fmt::format("{}: the model's columns are {}, but the data's are {}", table.source(),
                  short_list(names.size(), [&](std::size_t at) { return excerpt(names[at]); }),
                  table.labels(values));
  if (options.columns.empty() && is_misplaced) {
    throw InvalidInput("{}; give them in the model's order with --column", mismatch);
  }
  if (options.columns.empty() || is_misplaced) {
    warnings.push_back(mismatch + "; they are taken in this order");
  }
}

}  // namespace

Roles assign_roles(const TextTable& table, const ColumnTypes& types, const DataOptions& options,
                   std::vector<std::string>& warnings) {
  table.require_rows();
  Roles roles{.values = named_columns(table, options.columns)};
  if (roles.values.empty()) roles.values = columns_of_model(table, options);
  if (roles.values.empty() && types.holds_states) {
    if (const auto states = table.find("state")) roles.values = {*states};
  }
  roles.sequence = options.sequence_column.empty() ? table.find("sequence")
                                                   : table.column(options.sequence_column);
  const Columns covariates = named_columns(table, options.covariates);
  Columns claimed = roles.values;
  claimed.insert(claimed.end(), covariates.begin(), covariates.end());
  if (roles.sequence) claimed.push_back(*roles.sequence);
  if (!options.state_column.empty()) claimed.push_back(table.column(options.state_column));

  Columns rest = unclaimed_columns(table, claimed);
  const std::size_t wanted = types.alphabets.size();
  if (table.is_conll()) {
    const Columns unread = std::exchange(rest, {});
    if (roles.values.empty()) {
      roles.values =
          conll_values(table, unread, types, wanted - std::min(wanted, covariates.size()));
    }
  }
  Columns labels;
  if (rest.size() + roles.values.size() > 1) {
    std::vector<Label> kinds(table.columns(), Label::none);
    const auto is_plain = [&](std::size_t column) {
      return !names_a_time(table.name(column)) && !same_word(table.name(column), "state");
    };
    const std::size_t given = roles.values.size() + covariates.size();
    const bool is_to_spare =
        types.open_ended || given + std::ranges::count_if(rest, is_plain) > wanted;
    for (const std::size_t column : rest) {
      kinds[column] = label_kind(table, column, roles.sequence, is_to_spare);
    }
    const auto is_label = [&](std::size_t column) { return kinds[column] != Label::none; };
    if (roles.values.empty() && std::ranges::all_of(rest, is_label) &&
        kinds[rest.back()] == Label::counter) {
      kinds[rest.back()] = Label::none;  // the observation merely happens to count up
    }
    const auto counter = std::ranges::find(kinds, Label::counter);
    if (counter != kinds.end() && roles.values.empty() && types.open_ended) {
      warnings.push_back(
          fmt::format("{}: column {} counts up, so it is taken for an index; to choose the "
                      "columns, pass --column",
                      table.source(), table.label(counter - kinds.begin())));
    }
    std::ranges::copy_if(rest, std::back_inserter(labels), is_label);
    std::erase_if(rest, is_label);
    // A year beside a month labels no row alone.
    const auto best = std::ranges::max_element(kinds);
    if (*best != Label::none && std::ranges::count(kinds, *best) == 1) {
      roles.time = best - kinds.begin();
    }
  } else if (!rest.empty()) {
    refuse_lone_index(table, rest[0], roles.sequence);
  }
  roles.rows_are_labelled = roles.sequence || !labels.empty();

  if (roles.values.empty()) {
    set_aside(rest, labels,
              [&](std::size_t column) { return same_word(table.name(column), "state"); });
    Columns ignored;
    if (rest.size() + covariates.size() > wanted) {
      set_aside(rest, ignored,
                [&](std::size_t column) { return !could_hold_values(table, column, types); });
    }
    if (!ignored.empty()) {
      warnings.push_back(fmt::format(
          "{}: ignoring what holds no observations: column {}; if a column names the sequences, "
          "pass --sequence-column",
          table.source(), table.labels(ignored)));
    }
    roles.values = rest;
    if (types.open_ended && rest.size() > 1) warn_if_rising(table, roles, warnings);
  }
  roles.values.insert(roles.values.end(), covariates.begin(), covariates.end());
  if (roles.values.size() < wanted || (roles.values.size() > wanted && !types.open_ended)) {
    refuse_count(table, roles.values, labels, wanted);
  }
  compare_with_model(table, roles.values, options, warnings);
  return roles;
}

}  // namespace trellis::detail
