#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <trellis/models/data/contents.hpp>
#include <trellis/models/data/options.hpp>
#include <unordered_map>

namespace trellis::detail {

/// Whether the first line that is neither blank nor a comment starts with ">".
bool looks_like_fasta(std::string_view text);

/// Reads a whole FASTA file. Throws InvalidInput with the place and the cause.
std::shared_ptr<const Contents> read_fasta(std::string_view text, std::string source,
                                           const ColumnTypes& types, const DataOptions& options);

/// The alphabet of the one column in `types`. Throws InvalidInput if the types or the options ask
/// for anything else.
const Alphabet& fasta_alphabet(std::string_view source, const ColumnTypes& types,
                               const DataOptions& options);

/// Letters that stand side by side in a file.
struct Letters {
  std::string_view text;
  std::size_t line;
  std::size_t column;  ///< Of the first, counted from 1.
};

/// Finds the records and letters in FASTA text, which may come in pieces that are cut anywhere.
class FastaScanner {
 public:
  struct Handlers {
    /// Called before a record's first letters, with the first word of its title.
    std::function<void(const std::string&)> record;
    std::function<void(const Letters&)> letters;
    std::function<void(const std::string&)> warning;
  };

  FastaScanner(std::string_view source, Handlers handlers)
      : source_(source), handlers_(std::move(handlers)) {}

  /// These throw InvalidInput.
  void scan(std::string_view piece);
  void finish();

 private:
  enum class Within { margin, title, comment, letters };

  void scan_within_line(std::string_view text);
  void take_letters(std::string_view text);
  void announce_record();
  void end_record();

  std::string_view source_;
  Handlers handlers_;
  Within within_ = Within::margin;
  std::size_t line_ = 1;
  std::size_t column_ = 1;
  bool after_carriage_return_ = false;

  std::string title_;
  std::size_t title_line_ = 0;  ///< 0 once the record has been announced.
  std::size_t records_ = 0;
  std::unordered_map<std::string, std::size_t> uses_of_name_;
  bool warned_of_empty_ = false;
  bool warned_of_repeat_ = false;
};

/// What each letter stands for: the symbol that is spelled like it, else the one in the other
/// case. Failing that, N is missing and any other letter is the unknown symbol.
class LetterCodes {
 public:
  /// Both arguments must outlive it.
  LetterCodes(const Alphabet& alphabet, std::string_view source);

  /// Throws InvalidInput, with the place, if the letter stands for nothing.
  double operator()(const Letters& letters, std::size_t at) const {
    const double code = codes_[static_cast<unsigned char>(letters.text[at])];
    if (code == illegal) refuse(letters, at);
    return code;
  }

 private:
  static constexpr double illegal = -1;

  [[noreturn]] void refuse(const Letters& letters, std::size_t at) const;

  const Alphabet& alphabet_;
  std::string_view source_;
  std::array<double, 256> codes_;
};

}  // namespace trellis::detail
