#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <trellis/models/data/options.hpp>
#include <trellis/models/data/steps.hpp>
#include <trellis/models/hmm.hpp>
#include <vector>

namespace trellis {

/// The columns that a model takes.
ColumnTypes column_types(const Hmm& model);

/// The sequences in a delimited table. Every error is an InvalidInput that gives the place.
class DataFile {
 public:
  /// From the text of a file that messages will call `source`.
  DataFile(std::string text, std::string source, const ColumnTypes& types = {},
           const DataOptions& options = {});

  /// Symbols are indices into `alphabets()`, and a missing observation is NaN.
  Sequences sequences() const { return {values_, steps_.lengths}; }
  const Series& series() const { return values_; }
  const std::vector<std::size_t>& lengths() const { return steps_.lengths; }
  /// Without a column for them, "1", "2", ..
  const std::vector<std::string>& sequence_names() const { return steps_.names; }

  /// For each column of the series. A column with no header is named by its number.
  std::vector<std::string> column_names() const;
  const std::vector<std::optional<Alphabet>>& alphabets() const { return alphabets_; }

  /// The header of the column of dates or indices, if the file has one, and its cell at a step.
  /// Here and below, steps count through all the sequences.
  std::optional<std::string> time_name() const;
  std::string_view time(std::size_t step) const { return table_(steps_.rows[step], *roles_.time); }

  /// The states in a column, as indices into `names`. If that is empty, it receives the file's.
  std::vector<std::optional<State>> states(std::string_view column,
                                           std::vector<std::string>& names) const;
  /// The same, where none may be missing.
  std::vector<State> every_state(std::string_view column, std::vector<std::string>& names) const;

  /// The file and line of a step, for messages.
  std::string place(std::size_t step) const { return table_.place(steps_.rows[step]); }
  std::size_t line(std::size_t step) const { return table_.line(steps_.rows[step]); }
  /// Throws if there is a fault, which is given by its row and column in the series.
  void refuse(const std::optional<Fault>& fault) const;

  /// What was ignored or assumed, for the caller to show.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  detail::TextTable table_;
  std::vector<std::string> warnings_;
  detail::Roles roles_;
  detail::Steps steps_;
  std::vector<std::optional<Alphabet>> alphabets_;
  Series values_;
};

/// Reads a file, or standard input if the path is "-".
DataFile load_data(const std::filesystem::path& path, const ColumnTypes& types = {},
                   const DataOptions& options = {});

/// The same for a model, which must allow every observation.
DataFile load_data(const std::filesystem::path& path, const Hmm& model,
                   const DataOptions& options = {});

}  // namespace trellis
