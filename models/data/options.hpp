#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <trellis/models/family.hpp>
#include <vector>

namespace trellis {

/// What an empty row among the data stands for.
enum class EmptyRows {
  keep,   ///< A step with no observation.
  skip,   ///< Nothing.
  split,  ///< The end of a sequence.
};

enum class DataFormat {
  table,  ///< Delimited cells, with one row for each step.
  fasta,  ///< Named records, with one letter for each step.
  conll,  ///< One token on a line, then its tags; a blank line ends a sequence.
};

/// How to read a data file. What is left empty is taken from the file; where the file leaves it
/// open, reading stops with a message. A column is given by its name or its number from 1.
struct DataOptions {
  std::vector<std::string> columns;     ///< The observation.
  std::vector<std::string> covariates;  ///< Read as further columns, after the observation.
  std::string sequence_column;          ///< By default, the one named "sequence".
  std::string state_column;             ///< Holds states, and so is no observation.
  /// The names of the model's own columns. A table that has them all is read in this order.
  std::vector<std::string> model_columns;

  std::optional<DataFormat> format;
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;  ///< If it is given, the other mark may separate thousands.
  std::optional<bool> header;
  std::optional<std::size_t> skip;  ///< Lines above the table.
  std::optional<EmptyRows> empty_rows;
  bool na_is_symbol = false;  ///< In an alphabet that is collected, NA and N are symbols too.

  bool operator==(const DataOptions&) const = default;
};

/// What the columns of the data must hold, covariates included.
struct ColumnTypes {
  /// Nothing for a column of numbers. An alphabet with no symbols is collected from the file.
  std::vector<std::optional<Alphabet>> alphabets{std::nullopt};
  /// Whether further columns of numbers may follow.
  bool open_ended = false;
  /// Whether the file lists states. Its column "state" is then the one to read, and a first row
  /// that names a state is no header.
  bool holds_states = false;
};

}  // namespace trellis
