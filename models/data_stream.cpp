#include <array>
#include <trellis/models/data/conll.hpp>
#include <trellis/models/data/fasta.hpp>
#include <trellis/models/data/format.hpp>
#include <trellis/models/data/spacing.hpp>
#include <trellis/models/data/steps.hpp>
#include <trellis/models/data/values.hpp>
#include <trellis/models/data_file.hpp>
#include <trellis/models/data_stream.hpp>
#include <utility>

namespace trellis {
namespace {

constexpr std::size_t most_line_bytes = 16'000'000;

class Lines {
 public:
  Lines(std::string_view source, const StreamHandlers& handlers)
      : source_(source), handlers_(handlers) {}

  /// The start of the input, up to some text that is not blank. It is left to be read.
  std::string_view peek() {
    const auto says_nothing = [&] {
      return detail::is_blank(start_) || detail::byte_order_mark.starts_with(start_);
    };
    while (start_.size() < most_line_bytes && says_nothing() && refill()) {
      start_ += unread_;
    }
    return unread_ = start_;
  }

  /// Whatever has arrived; empty at the end of the input.
  std::string_view next_piece() {
    if (unread_.empty()) refill();
    return std::exchange(unread_, {});
  }

  /// With its line end; empty at the end of the input.
  detail::Text next() {
    detail::Text line;
    while (!line.ends_with('\n') && (!unread_.empty() || refill())) {
      const std::size_t size = std::min(unread_.find('\n'), unread_.size() - 1) + 1;
      line += unread_.substr(0, size);
      unread_.remove_prefix(size);
      if (line.size() > most_line_bytes) {
        throw InvalidInput("{}, line {}: the line is longer than the limit of 16 MB", source_,
                           number_ + 1);
      }
    }
    ++number_;
    return line;
  }

  std::size_t number() const { return number_; }

 private:
  bool refill() {
    if (!ended_) unread_ = {buffer_.data(), handlers_.read(buffer_)};
    ended_ = unread_.empty();
    return !ended_;
  }

  std::string_view source_;
  const StreamHandlers& handlers_;
  std::array<char, 1U << 16U> buffer_;
  std::string start_;
  std::string_view unread_;
  bool ended_ = false;
  std::size_t number_ = 0;
};

/// Reads no further than the first row of data.
detail::TextTable read_top(Lines& lines, const std::string& source, const ColumnTypes& types,
                           const DataOptions& options) {
  for (detail::Text top;;) {
    const detail::Text line = lines.next();
    top += line;
    const bool is_skipped = lines.number() <= options.skip.value_or(0);
    const bool is_comment = options.format == DataFormat::conll &&
                            detail::split_conll(line, *options.delimiter).rows() == 0;
    if (!line.empty() && (is_skipped || is_comment || detail::is_blank(line))) continue;
    detail::TextTable table(top, source, types, options);
    if (line.empty()) table.require_rows();
    if (table.rows() > 0) return table;
  }
}

/// Turns the rows of a table into steps.
class Stepper {
 public:
  Stepper(const detail::TextTable& table, const Hmm& model, const ColumnTypes& types,
          const DataOptions& options, const StreamHandlers& handlers)
      : table_(table),
        model_(model),
        options_(options),
        handlers_(handlers),
        warnings_(table.warnings()),
        roles_(detail::assign_roles(table, types, options, warnings_)),
        reader_(table, roles_.values, types.alphabets),
        values_(model.columns()),
        empty_rows_(options.empty_rows) {}

  void take_rows() {
    reader_.settle_number_format(options_.decimal_mark);
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      if (!table_.is_empty(row)) {
        take_empty_rows();
        take(row);
      } else if (empty_count_++ == 0) {
        first_empty_ = {table_.line(row), table_.is_blank(row)};
      }
    }
  }

 private:
  /// Empty rows wait for a later row, as those at the end mean nothing.
  void take_empty_rows() {
    if (empty_count_ == 0) return;
    if (!empty_rows_) empty_rows_ = detail::meaning_of(first_empty_, table_, roles_, warnings_);
    if (empty_rows_ == EmptyRows::split && !roles_.sequence && step_ > 0) {
      start(std::to_string(sequences_ + 1));
    }
    for (std::size_t count = 0; count < empty_count_ && empty_rows_ == EmptyRows::keep; ++count) {
      std::ranges::fill(values_, missing);
      emit(first_empty_.line + count);
    }
    empty_count_ = 0;
  }

  void take(std::size_t row) {
    if (roles_.sequence) {
      const std::string_view name = detail::sequence_name(table_, row, *roles_.sequence);
      if (name != sequence_) start(name);
    }
    if (roles_.time && !warned_of_gap_) {
      spacing_.see(table_, row, *roles_.time);
      warned_of_gap_ = spacing_.warning() != nullptr;
      if (warned_of_gap_) warnings_.push_back(*spacing_.warning());
    }
    reader_.read(row, values_);
    emit(table_.line(row));
  }

  void start(std::string_view name) {
    sequence_ = name;
    step_ = 0;
    ++sequences_;
    spacing_.start_sequence();
  }

  void emit(std::size_t line) {
    if (const auto fault = model_.find_fault({values_.data(), 1, values_.size(), values_.size()})) {
      throw InvalidInput("{}, line {}, column {}: {}", table_.source(), line,
                         table_.label(roles_.values[fault->column]), fault->cause);
    }
    for (const std::string& warning : std::exchange(warnings_, {})) handlers_.warning(warning);
    handlers_.step({values_, sequence_, step_++, line});
  }

  const detail::TextTable& table_;
  const Hmm& model_;
  const DataOptions& options_;
  const StreamHandlers& handlers_;
  std::vector<std::string> warnings_;
  detail::Roles roles_;
  detail::RowReader reader_;
  std::vector<double> values_;

  std::string sequence_ = "1";
  std::size_t sequences_ = 1;
  std::size_t step_ = 0;
  std::optional<EmptyRows> empty_rows_;
  std::size_t empty_count_ = 0;
  detail::EmptyRow first_empty_{};
  detail::SpacingCheck spacing_;
  bool warned_of_gap_ = false;
};

void stream_fasta(Lines& lines, const std::string& source, const ColumnTypes& types,
                  const DataOptions& options, const StreamHandlers& handlers) {
  const detail::LetterCodes codes(detail::fasta_alphabet(source, types, options), source);
  std::string name;
  std::size_t step = 0;
  const auto start = [&](const std::string& record) {
    name = record;
    step = 0;
  };
  const auto take = [&](const detail::Letters& letters) {
    for (std::size_t at = 0; at < letters.text.size(); ++at) {
      const double value = codes(letters, at);
      handlers.step({{&value, 1}, name, step++, letters.line});
    }
  };
  detail::FastaScanner scanner(source, {start, take, handlers.warning});
  for (auto piece = lines.next_piece(); !piece.empty(); piece = lines.next_piece()) {
    scanner.scan(piece);
  }
  scanner.finish();
}

}  // namespace

void stream_data(const std::string& source, const Hmm& model, const DataOptions& given,
                 const StreamHandlers& handlers) {
  const ColumnTypes types = column_types(model);
  Lines lines(source, handlers);
  DataOptions options = detail::with_format(given, lines.peek(), source, types);
  if (options.model_columns.empty()) options.model_columns = model.column_names();
  if (options.format == DataFormat::fasta) {
    return stream_fasta(lines, source, types, options, handlers);
  }
  detail::TextTable table = read_top(lines, source, types, options);
  Stepper stepper(table, model, types, options, handlers);
  stepper.take_rows();
  for (detail::Text line = lines.next(); !line.empty(); line = lines.next()) {
    table.replace_rows(std::move(line), lines.number());
    stepper.take_rows();
  }
}

}  // namespace trellis
