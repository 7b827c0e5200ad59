#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <trellis/models/family.hpp>
#include <trellis/models/series.hpp>
#include <vector>

namespace trellis::detail {

/// What a data file of any format was read as. Steps count through all the sequences.
struct Contents {
  struct Column {
    std::string header;  ///< Empty if it has none.
    std::string label;   ///< For messages.
  };

  virtual ~Contents() = default;

  virtual std::size_t line(std::size_t step) const = 0;
  /// What messages call that.
  virtual std::string_view line_name() const { return "line"; }
  /// The date or index of a step, if there is a `time_name`.
  virtual std::string_view time(std::size_t /*step*/) const { return {}; }
  /// Any column of the file, as indices into `names`. If that is empty, it receives the file's.
  virtual std::vector<double> symbols(std::string_view column,
                                      std::vector<std::string>& /*names*/) const {
    throw InvalidInput("{} is not a table, and so has no column \"{}\"", source, column);
  }

  std::string source;
  Series values;
  std::vector<Column> columns;
  std::vector<std::optional<Alphabet>> alphabets;
  std::vector<std::size_t> lengths;
  std::vector<std::string> sequence_names;
  std::optional<std::string> time_name;
  std::vector<std::string> warnings;
};

}  // namespace trellis::detail
