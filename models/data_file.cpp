#include <trellis/models/data/values.hpp>
#include <trellis/models/data_file.hpp>
#include <utility>

namespace trellis {

ColumnTypes column_types(const Hmm& model) {
  ColumnTypes types{.alphabets = std::vector<std::optional<Alphabet>>(model.columns())};
  for (std::size_t column = 0; column < model.emission().columns(); ++column) {
    if (const Alphabet* alphabet = model.emission().alphabet(column)) {
      types.alphabets[column] = *alphabet;
    }
  }
  return types;
}

DataFile::DataFile(std::string text, std::string source, const ColumnTypes& types,
                   const DataOptions& options)
    : table_(std::move(text), std::move(source), types, options),
      warnings_(table_.warnings()),
      roles_(detail::assign_roles(table_, types, options, warnings_)),
      steps_(detail::find_steps(table_, roles_, options, warnings_)) {
  detail::RowReader reader(table_, roles_.values, types.alphabets, options.na_is_symbol);
  reader.settle_number_format(options.decimal_mark);
  Table<double> values(steps_.rows.size(), roles_.values.size());
  for (std::size_t step = 0; step < values.rows(); ++step) {
    reader.read(steps_.rows[step], values.row(step));
  }
  values_ = std::move(values);
  alphabets_ = reader.alphabets();
}

std::vector<std::string> DataFile::column_names() const {
  std::vector<std::string> names;
  names.reserve(roles_.values.size());
  for (const std::size_t column : roles_.values) {
    names.push_back(table_.name(column).empty() ? table_.label(column) : table_.name(column));
  }
  return names;
}

std::optional<std::string> DataFile::time_name() const {
  if (!roles_.time) return std::nullopt;
  return table_.name(*roles_.time).empty() ? "index" : table_.name(*roles_.time);
}

std::vector<std::optional<State>> DataFile::states(std::string_view column,
                                                   std::vector<std::string>& names) const {
  const detail::RowReader reader(table_, {table_.column(column)}, {Alphabet{names}});
  names = reader.alphabets()[0]->symbols;
  std::vector<std::optional<State>> states(steps_.rows.size());
  for (std::size_t step = 0; step < states.size(); ++step) {
    double state = 0;
    reader.read(steps_.rows[step], {&state, 1});
    if (!is_missing(state)) states[step] = static_cast<State>(state);
  }
  return states;
}

std::vector<State> DataFile::every_state(std::string_view column,
                                         std::vector<std::string>& names) const {
  std::vector<State> all;
  for (const std::optional<State> state : states(column, names)) {
    if (!state) {
      throw InvalidInput("{}: the state is missing; every step needs one",
                         table_.place(steps_.rows[all.size()], table_.column(column)));
    }
    all.push_back(*state);
  }
  return all;
}

void DataFile::refuse(const std::optional<Fault>& fault) const {
  if (!fault) return;
  throw InvalidInput("{}: {}", table_.place(steps_.rows[fault->row], roles_.values[fault->column]),
                     fault->cause);
}

DataFile load_data(const std::filesystem::path& path, const ColumnTypes& types,
                   const DataOptions& options) {
  return {detail::read_text(path), detail::source_name(path), types, options};
}

DataFile load_data(const std::filesystem::path& path, const Hmm& model,
                   const DataOptions& options) {
  DataFile data = load_data(path, column_types(model), options);
  data.refuse(model.find_fault(data.series()));
  return data;
}

}  // namespace trellis
