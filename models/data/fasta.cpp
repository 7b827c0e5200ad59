#include <algorithm>
#include <numeric>
#include <trellis/errors.hpp>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/fasta.hpp>
#include <trellis/models/data/text.hpp>
#include <trellis/models/limits.hpp>
#include <utility>

namespace trellis::detail {
namespace {

constexpr std::size_t most_title_bytes = 1'000'000;

bool is_space(char c) { return c == ' ' || c == '\t'; }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_graphic(char c) { return c > ' ' && c <= '~'; }
char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

/// How often each letter occurs, whatever its case.
class LetterCounts {
 public:
  void add(std::string_view letters) {
    for (const char letter : letters) ++counts_[static_cast<unsigned char>(upper(letter))];
  }

  /// The letters that occur, as capitals.
  Alphabet alphabet(bool keeps_n) const {
    const bool drops_n = !keeps_n && are_nucleotides();
    Alphabet alphabet;
    for (char letter = '!'; letter <= '~'; ++letter) {
      if (count({&letter, 1}) == 0 || (letter == 'N' && drops_n)) continue;
      alphabet.symbols.emplace_back(1, letter);
    }
    return alphabet;
  }

 private:
  std::size_t count(std::string_view letters) const {
    std::size_t sum = 0;
    for (const char letter : letters) sum += counts_[static_cast<unsigned char>(letter)];
    return sum;
  }

  /// The codes for an uncertain base are amino acids too, so only a few of them may occur.
  bool are_nucleotides() const {
    const std::size_t all = std::accumulate(counts_.begin(), counts_.end(), std::size_t{0});
    const std::size_t bases = count("ACGTUN");
    const std::size_t uncertain = count("RYSWKMBDHVX");
    return bases + uncertain + count("-.") == all && 9 * uncertain <= bases;
  }

  std::array<std::size_t, 256> counts_{};
};

class FastaContents : public Contents {
 public:
  FastaContents(std::string_view text, std::string name, const ColumnTypes& types,
                const DataOptions& options) {
    source = std::move(name);
    Alphabet alphabet = fasta_alphabet(source, types, options);
    const bool collects = alphabet.symbols.empty();
    LetterCounts counts;
    std::size_t steps = 0;
    const auto start = [&](const std::string& record) {
      sequence_names.push_back(record);
      lengths.push_back(0);
    };
    const auto measure = [&](const Letters& letters) {
      if (collects) counts.add(letters.text);
      if (lines_.empty() || lines_.back().number != letters.line) {
        lines_.push_back({steps, letters.line});
      }
      lengths.back() += letters.text.size();
      steps += letters.text.size();
    };
    scan(text, {start, measure, [&](const std::string& warning) { warnings.push_back(warning); }});
    if (collects) alphabet = counts.alphabet(options.na_is_symbol);
    if (alphabet.symbols.empty()) {
      throw InvalidInput("{}: every letter is N, so there is nothing to fit", source);
    }

    const LetterCodes codes(alphabet, source);
    require_memory(bytes_of<double>(steps), "reading " + source);
    auto numbers = Table<double>::for_overwrite(steps, 1);
    double* next = numbers.entries().data();
    const auto encode = [&](const Letters& letters) {
      for (std::size_t at = 0; at < letters.text.size(); ++at) *next++ = codes(letters, at);
    };
    const auto ignore = [](const std::string&) {};
    scan(text, {ignore, encode, ignore});
    values = std::move(numbers);
    columns = {{"", "letter"}};
    alphabets = {alphabet};
  }

  std::size_t line(std::size_t step) const override {
    return std::prev(std::ranges::upper_bound(lines_, step, {}, &Line::first_step))->number;
  }

 private:
  struct Line {
    std::size_t first_step;
    std::size_t number;
  };

  void scan(std::string_view text, FastaScanner::Handlers handlers) const {
    FastaScanner scanner(source, std::move(handlers));
    scanner.scan(text);
    scanner.finish();
  }

  std::vector<Line> lines_;
};

}  // namespace

bool looks_like_fasta(std::string_view text) {
  text = without_byte_order_mark(text);
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with(';')) return text.starts_with('>');
    text = after_lines(text, 1);
  }
}

std::shared_ptr<const Contents> read_fasta(std::string_view text, std::string source,
                                           const ColumnTypes& types, const DataOptions& options) {
  return std::make_shared<FastaContents>(text, std::move(source), types, options);
}

const Alphabet& fasta_alphabet(std::string_view source, const ColumnTypes& types,
                               const DataOptions& options) {
  if (types.alphabets.size() != 1 || !types.alphabets[0]) {
    throw InvalidInput(
        "{} is FASTA, whose letters need a categorical model (to fit one, pass --family "
        "categorical); if it is a table, pass --data-format table",
        source);
  }
  if (!options.columns.empty() || !options.sequence_column.empty() ||
      !options.state_column.empty() || options.delimiter || options.header || options.skip ||
      options.empty_rows) {
    throw InvalidInput(
        "{} is FASTA, so options about columns and rows do not apply; if it is a table, pass "
        "--data-format table",
        source);
  }
  return *types.alphabets[0];
}

void FastaScanner::scan(std::string_view piece) {
  while (!piece.empty()) {
    const std::size_t length = std::ranges::find_if(piece, is_line_end) - piece.begin();
    if (length > 0) {
      after_carriage_return_ = false;
      scan_within_line(piece.substr(0, length));
    }
    if (length == piece.size()) return;
    if (piece[length] == '\r' || !after_carriage_return_) ++line_;
    after_carriage_return_ = piece[length] == '\r';
    within_ = Within::margin;
    column_ = 1;
    piece.remove_prefix(length + 1);
  }
}

void FastaScanner::scan_within_line(std::string_view text) {
  if (within_ == Within::margin) {
    // A byte-order mark is skipped byte by byte, as a piece may end within it.
    for (; !text.empty(); text.remove_prefix(1)) {
      if (is_space(text.front())) {
        ++column_;
      } else if (byte_order_mark.find(text.front()) == text.npos) {
        break;
      }
    }
    if (text.empty()) return;
    within_ = text.front() == ';' ? Within::comment : Within::letters;
    if (text.front() == '>') {
      end_record();
      within_ = Within::title;
      title_.clear();
      title_line_ = line_;
      text.remove_prefix(1);
    }
  }
  if (within_ == Within::letters) take_letters(text);
  if (within_ != Within::title) return;
  if (title_.size() + text.size() > most_title_bytes) {
    throw InvalidInput("{}, line {}: the title is longer than the limit of 1 MB", source_, line_);
  }
  title_ += text;
}

void FastaScanner::take_letters(std::string_view text) {
  const auto is_letter = [](char c) { return is_graphic(c) && c != '>'; };
  while (!text.empty()) {
    const std::size_t count = std::ranges::find_if_not(text, is_letter) - text.begin();
    if (count > 0) {
      if (title_line_ != 0) announce_record();
      if (records_ == 0) {
        throw InvalidInput("{}, line {}: FASTA must start with a title, as in >name", source_,
                           line_);
      }
      handlers_.letters({text.substr(0, count), line_, column_});
    } else if (!is_space(text.front())) {
      throw InvalidInput("{}, line {}, column {}: {}", source_, line_, column_,
                         text.front() == '>' ? "a title must start a line of its own"
                                             : "this character is not a letter in ASCII");
    }
    column_ += std::max<std::size_t>(count, 1);
    text.remove_prefix(std::max<std::size_t>(count, 1));
  }
}

void FastaScanner::announce_record() {
  check_utf8(title_, source_, title_line_);
  const std::string_view title = trimmed(title_);
  std::string name(title.begin(), std::ranges::find_if(title, is_space));
  ++records_;
  if (name.empty()) name = std::to_string(records_);
  if (const std::size_t uses = ++uses_of_name_[name]; uses > 1) {
    name = fmt::format("{} ({})", name, uses);
    if (!std::exchange(warned_of_repeat_, true)) {
      handlers_.warning(fmt::format("{}, line {}: names are repeated, so this record is called {}",
                                    source_, title_line_, excerpt(name)));
    }
  }
  title_line_ = 0;
  handlers_.record(name);
}

void FastaScanner::end_record() {
  if (title_line_ == 0 || std::exchange(warned_of_empty_, true)) return;
  handlers_.warning(fmt::format("{}, line {}: records with no letters, such as this, are left out",
                                source_, title_line_));
}

void FastaScanner::finish() {
  if (records_ == 0) {
    throw InvalidInput("{} has no letters; it needs at least one observation", source_);
  }
  end_record();
}

LetterCodes::LetterCodes(const Alphabet& alphabet, std::string_view source)
    : alphabet_(alphabet), source_(source) {
  codes_.fill(alphabet.unknown ? static_cast<double>(*alphabet.unknown) : illegal);
  codes_['N'] = codes_['n'] = missing;
  for (const bool is_exact : {false, true}) {
    for (std::size_t index = 0; index < alphabet.symbols.size(); ++index) {
      const std::string& symbol = alphabet.symbols[index];
      for (char letter = '!'; symbol.size() == 1 && letter <= '~'; ++letter) {
        if (is_exact ? letter != symbol[0] : upper(letter) != upper(symbol[0])) continue;
        codes_[static_cast<unsigned char>(letter)] = static_cast<double>(index);
      }
    }
  }
}

void LetterCodes::refuse(const Letters& letters, std::size_t at) const {
  throw InvalidInput("{}, line {}, column {}: {}", source_, letters.line, letters.column + at,
                     unknown_symbol(letters.text.substr(at, 1), alphabet_.symbols));
}

}  // namespace trellis::detail
