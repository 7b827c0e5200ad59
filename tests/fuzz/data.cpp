// Tables, FASTA and CoNLL columns, whole and streamed. The first three bytes choose the options.
#include <algorithm>
#include <array>
#include <numeric>
#include <trellis/models/data/cells.hpp>
#include <trellis/models/data_file.hpp>
#include <trellis/models/data_stream.hpp>
#include <trellis/models/model_file.hpp>

#include "fuzz.hpp"

namespace trellis::fuzz {
namespace {

Hmm model_with(const std::string& emission) {
  return parse_model(R"({"format": "trellis-hmm", "version": 1, "states": ["a"], "initial": [1],
                         "transition": [[1]], "emission": {"family": )" +
                     emission + "}}");
}

const std::array models{
    model_with(R"("gaussian", "mean": [0], "sd": [1])"),
    model_with(R"("multivariate_gaussian", "mean": [[0, 0]], "covariance": [[[1, 0], [0, 1]]])"),
    model_with(R"("categorical", "symbols": ["A", "C", "1"], "probabilities": [[1, 0, 0]])"),
    model_with(R"("categorical", "symbols": ["?"], "unknown": "?", "probabilities": [[1]])"),
};

DataOptions options_of(unsigned char first, unsigned char second) {
  DataOptions options;
  if (first % 8 < 3) options.format = static_cast<DataFormat>(first % 8);
  if (first / 8 % 8 < 3) options.empty_rows = static_cast<EmptyRows>(first / 8 % 8);
  if (first / 64 >= 2) options.header = first / 64 == 2;
  if (second % 16 < 4) options.delimiter = ",; \t"[second % 16];
  if (second % 16 == 4) options.decimal_mark = ',';
  if (second % 16 == 5) options.decimal_mark = '.';
  if (second % 16 == 6) options.skip = 1;
  if (second / 16 == 8) options.columns = {"2"};
  if (second / 16 == 9) options.covariates = {"y"};
  if (second / 16 == 10) options.state_column = "2";
  if (second / 16 == 11) options.sequence_column = "1";
  if (second / 16 == 12) options.model_columns = {"x", "y"};
  options.na_is_symbol = second / 16 == 13;
  return options;
}

std::vector<double> read_whole(std::string_view text, const ColumnTypes& types,
                               const DataOptions& options) {
  const DataFile data(text, "data", types, options);
  const Series& series = data.series();
  check(series.rows() > 0 && std::ranges::count(data.lengths(), 0) == 0);
  check(std::reduce(data.lengths().begin(), data.lengths().end()) == series.rows());
  check(data.sequence_names().size() == data.lengths().size());
  check(data.column_names().size() == series.columns());
  std::vector<double> values;
  for (std::size_t step = 0; step < series.rows(); ++step) {
    check(data.line(step) >= 1 && data.line(step) <= text.size());
    check(!data.time_name() || data.time(step).size() <= text.size());
    values.insert(values.end(), series.row(step).begin(), series.row(step).end());
  }
  std::vector<std::string> names;
  is_accepted([&] { data.every_state("2", names); });
  return values;
}

std::vector<double> read_streamed(std::string_view text, const Hmm& model,
                                  const DataOptions& options, std::size_t piece) {
  std::vector<double> values;
  const auto read = [&](std::span<char> buffer) {
    const std::size_t size = text.copy(buffer.data(), piece);
    text.remove_prefix(size);
    return size;
  };
  const auto take = [&](const StreamedStep& step) {
    values.insert(values.end(), step.values.begin(), step.values.end());
  };
  stream_data("data", model, options, {read, take, [](const std::string&) {}});
  return values;
}

/// A quote on a later line sends all the text through libcsv, which must split it alike.
void compare_splitters(std::string_view text, char delimiter) {
  if (text.find('\0') != text.npos || text.find('"') != text.npos) return;
  const detail::Text lines = detail::Text(text) + '\n';
  const detail::Cells plain(lines, delimiter, detail::Cells::Quotes::strict);
  const detail::Cells parsed(lines + "\"x\"", delimiter, detail::Cells::Quotes::strict);
  check(parsed.rows() == plain.rows() + 1);
  for (std::size_t row = 0; row < plain.rows(); ++row) {
    check(plain.width(row) == parsed.width(row) && plain.line(row) == parsed.line(row));
    for (std::size_t column = 0; column < plain.width(row); ++column) {
      check(plain(row, column) == parsed(row, column));
    }
  }
}

}  // namespace

void try_input(std::string_view bytes) {
  if (bytes.size() < 3) return;
  const auto choice = static_cast<unsigned char>(bytes[0]);
  const DataOptions options = options_of(bytes[1], bytes[2]);
  const std::string_view text = bytes.substr(3);
  compare_splitters(text, options.delimiter.value_or(','));

  if (choice % 8 >= models.size()) {
    const std::array<ColumnTypes, 4> unfitted{{
        {.open_ended = true},
        {.alphabets = {Alphabet{}}},
        {.alphabets = {Alphabet{}, std::nullopt}},
        {.alphabets = {Alphabet{{"A", "C"}}}, .holds_states = true},
    }};
    is_accepted([&] { read_whole(text, unfitted[choice % 4], options); });
    return;
  }
  const Hmm& model = models[choice % 8];
  std::vector<double> whole;
  std::vector<double> streamed;
  const bool is_read = is_accepted([&] { whole = read_whole(text, column_types(model), options); });
  const bool is_streamed =
      is_accepted([&] { streamed = read_streamed(text, model, options, 1 + (choice / 8)); });
  if (options.format == DataFormat::fasta) {
    const auto same = [](double a, double b) { return a == b || (is_missing(a) && is_missing(b)); };
    check(is_read == is_streamed && (!is_read || std::ranges::equal(whole, streamed, same)));
  }
}

}  // namespace trellis::fuzz
