#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <trellis/table.hpp>
#include <vector>

namespace trellis {

/// An array of float32 or float64 from NumPy's .npy format, in either order and byte order.
class NpyArray {
 public:
  /// From the bytes of a file that messages will call `source`. Throws InvalidInput for any other
  /// type of entry, for more than three dimensions, and if the file is damaged.
  NpyArray(std::string_view bytes, std::string source);

  /// Whether the bytes start as one of NumPy's files does, a zipped one included.
  static bool is_from_numpy(std::string_view bytes);

  const std::string& source() const { return source_; }
  const std::vector<std::size_t>& shape() const { return shape_; }
  /// Row-major, whatever the file's order.
  std::span<const double> entries() const { return entries_.entries(); }

  /// For messages: "100 by 3", and "[7, 2]" for a place in `entries()`.
  std::string shape_text() const;
  std::string index_text(std::size_t entry) const;

 private:
  std::string source_;
  std::vector<std::size_t> shape_;
  Table<double> entries_;
};

/// Reads a file, or standard input if the path is "-".
NpyArray load_npy(const std::filesystem::path& path);

}  // namespace trellis
