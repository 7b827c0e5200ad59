#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <trellis/models/data/options.hpp>
#include <trellis/models/hmm.hpp>

namespace trellis {

/// One step of a table that is being read as it arrives. Its views last until the next.
struct StreamedStep {
  std::span<const double> values;  ///< A legal row of data for the model.
  std::string_view sequence;
  std::size_t step;  ///< Within the sequence, which starts whenever the name changes.
  std::size_t line;
};

struct StreamHandlers {
  /// Fills the start of the buffer and returns how many bytes that took; 0 ends the input. It is
  /// called only after every complete line so far has been handled.
  std::function<std::size_t(std::span<char>)> read;
  std::function<void(const StreamedStep&)> step;
  std::function<void(const std::string&)> warning;
};

/// Reads a data file line by line, in constant memory. The header and the first row settle the
/// layout, so a title needs `options.skip`, and no cell may hold a line break. Throws InvalidInput.
void stream_data(const std::string& source, const Hmm& model, const DataOptions& options,
                 const StreamHandlers& handlers);

}  // namespace trellis
