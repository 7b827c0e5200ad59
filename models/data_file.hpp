#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <trellis/models/data/contents.hpp>
#include <trellis/models/data/options.hpp>
#include <trellis/models/hmm.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// The columns that a model takes.
ColumnTypes column_types(const Hmm& model);

/// The sequences in a table, a FASTA file or CoNLL columns. Every error is an InvalidInput that
/// gives the place.
class DataFile {
 public:
  /// From the text of a file that messages will call `source`.
  DataFile(std::string_view text, std::string source, const ColumnTypes& types = {},
           const DataOptions& options = {});
  explicit DataFile(std::shared_ptr<const detail::Contents> contents)
      : contents_(std::move(contents)) {}

  /// Symbols are indices into `alphabets()`, and a missing observation is NaN.
  Sequences sequences() const { return {contents_->values, contents_->lengths}; }
  const Series& series() const { return contents_->values; }
  const std::vector<std::size_t>& lengths() const { return contents_->lengths; }
  /// If the file gives none, "1", "2", ..
  const std::vector<std::string>& sequence_names() const { return contents_->sequence_names; }

  /// For each column of the series. A column with no header is named by its number.
  std::vector<std::string> column_names() const;
  /// The same, but empty unless every column has a header of its own.
  std::vector<std::string> headers() const;
  const std::vector<std::optional<Alphabet>>& alphabets() const { return contents_->alphabets; }

  /// The header of the column of dates or indices, if the file has one, and its cell at a step.
  /// Here and below, steps count through all the sequences.
  std::optional<std::string> time_name() const { return contents_->time_name; }
  std::string_view time(std::size_t step) const { return contents_->time(step); }

  /// The states in a column, as indices into `names`. If that is empty, it receives the file's.
  std::vector<std::optional<State>> states(std::string_view column,
                                           std::vector<std::string>& names) const;
  /// The same, where none may be missing.
  std::vector<State> every_state(std::string_view column, std::vector<std::string>& names) const;

  /// The file, and the file and line of a step, for messages.
  const std::string& source() const { return contents_->source; }
  std::string place(std::size_t step) const;
  std::size_t line(std::size_t step) const { return contents_->line(step); }
  /// Throws if there is a fault, which is given by its row and column in the series.
  void refuse(const std::optional<Fault>& fault) const;
  /// A message about the first column in which every value is missing, if there is one.
  std::optional<std::string> unobserved_column() const;

  /// What was ignored or assumed, for the caller to show.
  const std::vector<std::string>& warnings() const { return contents_->warnings; }

 private:
  std::shared_ptr<const detail::Contents> contents_;
};

/// Reads a file, or standard input if the path is "-".
DataFile load_data(const std::filesystem::path& path, const ColumnTypes& types = {},
                   const DataOptions& options = {});

/// The same for a model, which must allow every observation.
DataFile load_data(const std::filesystem::path& path, const Hmm& model,
                   const DataOptions& options = {});

}  // namespace trellis
