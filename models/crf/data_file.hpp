#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <trellis/models/crf/data.hpp>
#include <vector>

namespace trellis {

/// How to read the first field of a line.
enum class CrfLabels : std::uint8_t {
  ignored,
  required,
  partial,  ///< Nothing or "?" is an unknown label, and "A|B" is one of those.
};

/// Text in CRFsuite's format. A line is a token: a label and then features, with tabs between them.
/// A feature is `name` or `name:value`, and `\:` and `\\` stand for a colon and a backslash.
/// A blank line ends a sequence.
class CrfDataFile {
 public:
  /// `source` is how messages name the text. Throws InvalidInput with the line and the cause.
  CrfDataFile(std::string_view text, std::string source, CrfLabels labels);

  const CrfData& data() const { return data_; }
  const std::string& source() const { return source_; }
  /// Where a sequence starts, counted from 1.
  std::size_t line(std::size_t sequence) const { return first_lines_[sequence]; }
  /// Throws the same fault with its line in place of its sequence and token.
  [[noreturn]] void refuse(const InvalidToken& fault) const;

 private:
  bool looks_like_conll() const;
  void read_token(std::string_view line, CrfLabels labels);
  void read_label(std::string_view field, CrfLabels labels);
  void read_feature(std::string_view field);
  [[noreturn]] void refuse(const std::string& cause) const;

  std::string source_;
  CrfData data_;
  std::vector<std::size_t> first_lines_;
  std::size_t line_ = 0;
  bool has_values_ = false;
  std::string unescaped_;
};

/// Reads a file, or standard input for "-".
CrfDataFile load_crf_data(const std::filesystem::path& path, CrfLabels labels);

}  // namespace trellis
