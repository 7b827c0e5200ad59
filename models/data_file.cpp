#include <set>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/fasta.hpp>
#include <trellis/models/data/format.hpp>
#include <trellis/models/data/table.hpp>
#include <trellis/models/data_file.hpp>
#include <utility>

namespace trellis {
namespace {

std::shared_ptr<const detail::Contents> read(detail::Text text, std::string source,
                                             const ColumnTypes& types, const DataOptions& given) {
  const DataOptions options = detail::with_format(given, text, source, types);
  return options.format == DataFormat::fasta
             ? detail::read_fasta(text, std::move(source), types, options)
             : detail::read_table(std::move(text), std::move(source), types, options);
}

}  // namespace

ColumnTypes column_types(const Hmm& model) {
  ColumnTypes types{.alphabets = std::vector<std::optional<Alphabet>>(model.columns())};
  for (std::size_t column = 0; column < model.emission().columns(); ++column) {
    if (const Alphabet* alphabet = model.emission().alphabet(column)) {
      types.alphabets[column] = *alphabet;
    }
  }
  return types;
}

DataFile::DataFile(std::string_view text, std::string source, const ColumnTypes& types,
                   const DataOptions& options)
    : contents_(read(detail::Text(text), std::move(source), types, options)) {}

std::vector<std::string> DataFile::column_names() const {
  std::vector<std::string> names;
  names.reserve(contents_->columns.size());
  for (const auto& column : contents_->columns) {
    names.push_back(column.header.empty() ? column.label : column.header);
  }
  return names;
}

std::vector<std::string> DataFile::headers() const {
  std::vector<std::string> headers;
  std::set<std::string> seen{""};
  for (const auto& column : contents_->columns) {
    if (!seen.insert(detail::lower_case(column.header)).second) return {};
    headers.push_back(column.header);
  }
  return headers;
}

std::vector<std::optional<State>> DataFile::states(std::string_view column,
                                                   std::vector<std::string>& names) const {
  const std::vector<double> indices = contents_->symbols(column, names);
  std::vector<std::optional<State>> states(indices.size());
  for (std::size_t step = 0; step < states.size(); ++step) {
    if (!is_missing(indices[step])) states[step] = static_cast<State>(indices[step]);
  }
  return states;
}

std::vector<State> DataFile::every_state(std::string_view column,
                                         std::vector<std::string>& names) const {
  std::vector<State> all;
  for (const std::optional<State> state : states(column, names)) {
    if (!state) {
      throw InvalidInput("{}, column {}: the state is missing; every step needs one",
                         place(all.size()), detail::excerpt(column));
    }
    all.push_back(*state);
  }
  return all;
}

std::string DataFile::place(std::size_t step) const {
  return fmt::format("{}, {} {}", source(), contents_->line_name(), line(step));
}

void DataFile::refuse(const std::optional<Fault>& fault) const {
  if (!fault) return;
  throw InvalidInput("{}, column {}: {}", place(fault->row),
                     contents_->columns[fault->column].label, fault->cause);
}

std::optional<std::string> DataFile::unobserved_column() const {
  for (std::size_t column = 0; column < series().columns(); ++column) {
    std::size_t step = 0;
    while (step < series().rows() && is_missing(series()(step, column))) ++step;
    if (step < series().rows()) continue;
    return fmt::format("{}: every value in column {} is missing", source(),
                       contents_->columns[column].label);
  }
  return std::nullopt;
}

DataFile load_data(const std::filesystem::path& path, const ColumnTypes& types,
                   const DataOptions& options) {
  return DataFile(read(detail::read_text(path), detail::source_name(path), types, options));
}

DataFile load_data(const std::filesystem::path& path, const Hmm& model,
                   const DataOptions& options) {
  DataOptions named = options;
  if (named.model_columns.empty()) named.model_columns = model.column_names();
  DataFile data = load_data(path, column_types(model), named);
  data.refuse(model.find_fault(data.series()));
  return data;
}

}  // namespace trellis
