#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <trellis/models/data_file.hpp>
#include <trellis/models/data_stream.hpp>
#include <trellis/models/families/categorical.hpp>
#include <trellis/models/families/multivariate_gaussian.hpp>
#include <utility>
#include <vector>

#include "support/catch.hpp"

namespace trellis::test {
namespace {

using Texts = std::vector<std::string>;

const ColumnTypes one_number;
const ColumnTypes two_numbers{.alphabets = {std::nullopt, std::nullopt}};
const ColumnTypes any_numbers{.open_ended = true};
const ColumnTypes any_symbols{.alphabets = {Alphabet{}}};

ColumnTypes symbols(Texts names) { return {.alphabets = {Alphabet{std::move(names)}}}; }

DataFile open(const std::string& text, const ColumnTypes& types = one_number,
              const DataOptions& options = {}) {
  return {text, "data.csv", types, options};
}

/// The values, with ":" between columns, spaces between steps and " | " between sequences.
std::string read(const std::string& text, const ColumnTypes& types = one_number,
                 const DataOptions& options = {}) {
  const DataFile data = open(text, types, options);
  std::string values;
  std::size_t step = 0;
  for (const std::size_t length : data.lengths()) {
    if (step > 0) values += " |";
    for (const std::size_t end = step + length; step < end; ++step) {
      values += fmt::format(" {}", fmt::join(data.series().row(step), ":"));
    }
  }
  return values.substr(1);
}

std::string warnings(const std::string& text, const ColumnTypes& types = one_number) {
  return fmt::format("{}", fmt::join(open(text, types).warnings(), "\n"));
}

}  // namespace

TEST_CASE("one column reads the same however it was saved", "[data]") {
  const std::string text = GENERATE(
      "x\n1.5\n-2\n30\n", "x\r\n1.5\r\n-2\r\n30\r\n", "x\r1.5\r-2\r30",
      "x\r\r\n1.5\r\r\n-2\r\r\n30", "\xEF\xBB\xBFx\n1.5\n-2\n30", "\xEF\xBB\xBF\"1.5\"\n-2\n30",
      "1.5\n-2\n30\n\n\n", " x \n 1.5\n\t-2 \n+3e1\n  \n", "\"x\"\n\"1.5\"\n\" -2\"\n\"30\"\n",
      "x\n1,5\n-2\n30\n", "x\n1,5\n-2,0\n30,0\n", "1,5\n-2\n30\n", "x\n\"1,5\"\n-2\n30\n",
      "x,\n1.5,\n-2,\n30,\n,\n,\n", "x\n1.5,\n-2,\n30,\n", "\n\nx\n1.5\n-2\n30\n",
      "Flow at Aswan\n\nflow\n1.5\n-2\n30\n", "# made, by hand\nflow\n1.5\n-2\n30\n",
      "# flow\n1.5\n-2\n30\n", "\"\",\"x\"\n\"1\",1.5\n\"2\",-2\n\"3\",30\n",
      "\"x\"\n\"1\",1.5\n\"2\",-2\n\"3\",30\n", "x\n1\t1.5\n2\t-2\n3\t30\n",
      ",x\n0,1.5\n1,-2\n2,30\n", ",0\n0,1.5\n1,-2\n2,30\n",
      ",Unnamed: 0,x\n0,0,1.5\n1,1,-2\n2,2,30\n", "Year;Flow\n1871;1,5\n1872;-2\n1873;30\n",
      "time,flow\n0.1,1.5\n0.2,-2\n0.3,30\n", "flow,when\n1.5,1 Jan 24\n-2,2 Jan 24\n30,3 Jan 24\n",
      "2024-01-01,1.5\n2024-01-02,-2\n2024-01-03,30\n", "x,note\n1.5,\"a, b\"\n-2,\n30,\"c\nd\"\n",
      "state,x\n0,1.5\n1,-2\n1,30\n", "Flow,\n,\nyear,flow\n1,1.5\n2,-2\n3,30\n",
      "Flow, by year\nyear;flow\n1;1,5\n2;-2,0\n3;30,0\n", "sep=;\nyear;flow\n1;1,5\n2;-2\n3;30\n",
      "Source,gauge\nExported,2024-01-01\n\nyear,flow\n1,1.5\n2,-2\n3,30\n");
  CAPTURE(text);
  CHECK(read(text) == "1.5 -2 30");
}

TEST_CASE("two columns read the same however they were saved", "[data]") {
  const std::string text = GENERATE(
      "a,b\n1.5,2\n3,4.25\n", "a;b\n1,5;2\n3;4,25\n", "a\tb\n1,5\t2\n3\t4,25\n", "1,5;2\n3;4,25\n",
      "1.5,2\n3,4.25\n", "a, b\n1.5, 2\n3, 4.25\n", "a,b\n\"1,5\",2\n3,\"4,25\"\n",
      "Title\na,b\n1.5,2\n3,4.25\n", "\"a\";\"b\"\n\"1\";1,5;2\n\"2\";3;4,25\n");
  CAPTURE(text);
  CHECK(read(text, two_numbers) == "1.5:2 3:4.25");
  CHECK(read(text, any_numbers) == "1.5:2 3:4.25");
}

TEST_CASE("a column named sequence splits the table", "[data]") {
  CHECK(read("x,SEQUENCE \n1,b\n2,b\n3,a\n") == "1 2 | 3");
  CHECK(read("sequence,x\nb,1\na,3\nb,2\n") == "1 2 | 3");
  CHECK(open("sequence,x\nb,1\na,3\nb,2\n").sequence_names() == Texts{"b", "a"});
  CHECK(open("sequence,x\nb,1\na,3\nb,2\n").place(1) == "data.csv, line 4");
  CHECK(read("id,x\n7,1\n7,2\n8,3\n", one_number, {.sequence_column = "id"}) == "1 2 | 3");
  CHECK_THAT(warnings("sequence,x\nup,1\nUp,2\n"), says("are two sequences"));
  CHECK_THROWS_WITH(read("sequence,x\na,1\n,2\n"),
                    says("line 3, column \"sequence\": the cell is empty"));
}

TEST_CASE("options pick columns by name or number", "[data]") {
  const std::string text = "year,a,b\n1,10,20\n2,11,22\n";
  CHECK(read(text, one_number, {.columns = {"B"}}) == "20 22");
  CHECK(read(text, one_number, {.columns = {"year"}}) == "1 2");
  CHECK(read(text, two_numbers, {.columns = {"3", "a"}}) == "20:10 22:11");
  CHECK(read(text, two_numbers, {.covariates = {"a"}}) == "20:10 22:11");
  CHECK(read("a  b\n1 2\n", two_numbers, {.delimiter = ' '}) == "1:2");
  CHECK_THROWS_WITH(read(text), says("takes 1 column, but the data have 2: \"a\", \"b\"; choose"));
  CHECK_THROWS_WITH(read(text, one_number, {.columns = {"c"}}),
                    says("no column \"c\"; its columns are \"year\", \"a\", \"b\""));
  CHECK_THROWS_WITH(read("a,a\n1,2\n", one_number, {.columns = {"a"}}), says("both named"));
}

TEST_CASE("an index is never taken for an observation", "[data]") {
  const std::string counted = "n,x\n1,7\n2,5\n3,9\n4,1\n5,1\n";
  CHECK(read(counted, any_numbers) == "7 5 9 1 1");
  CHECK_THAT(warnings(counted, any_numbers), says("taken for an index"));
  CHECK(read("x1,x2\n1,7\n2,5\n3,9\n4,1\n5,1\n", any_numbers) == "1:7 2:5 3:9 4:1 5:1");
  CHECK_THROWS_WITH(read(counted, two_numbers), says("not counted, as labels: \"n\""));
  const std::string even = "step,x,z\n0,7,2\n1,5,4\n2,9,6\n3,1,8\n4,1,10\n";
  CHECK(read(even) == "7 5 9 1 1");
  CHECK(read(even, two_numbers) == "7:2 5:4 9:6 1:8 1:10");
  CHECK(read("step,x\n0,1\n1,2\n2,3\n3,4\n4,5\n") == "1 2 3 4 5");
  CHECK(read("time,x\n5,1\n2,2\n9,3\n", any_numbers) == "5:1 2:2 9:3");
  CHECK(open("year,x\n1871,1\n1872,2\n").time(1) == "1872");
}

TEST_CASE("a gap keeps its step or is reported", "[data]") {
  CHECK(read("x\n1\nNA\nna\nNaN\n#N/A\n\"\"\n2\n") == "1 nan nan nan nan nan 2");
  CHECK(read("NA\n1\n\"\"\n") == "nan 1 nan");
  CHECK(read("x\r\n\r\n1\r\n\r\n2\r\n\r\n") == "nan 1 nan 2");
  CHECK(read("a,b\n1,\n,\n3,4\n", two_numbers) == "1:nan nan:nan 3:4");
  CHECK(read("year,x\n1,1\n2,\n\n3,3\n") == "1 nan 3");
  CHECK_THAT(warnings("x\n1\n\n2\n"), says("line 3: empty rows such as this one are read as"));

  const std::string blank = "a,b\n1,2\n\n3,4\n";
  CHECK_THROWS_WITH(read(blank, two_numbers), says("line 3: a blank line could be"));
  CHECK(read(blank, two_numbers, {.empty_rows = EmptyRows::keep}) == "1:2 nan:nan 3:4");
  CHECK(read(blank, two_numbers, {.empty_rows = EmptyRows::skip}) == "1:2 3:4");
  CHECK(read(blank, two_numbers, {.empty_rows = EmptyRows::split}) == "1:2 | 3:4");

  CHECK_THAT(warnings("year,x\n1871,1\n1872,2\n1874,3\n"),
             says("line 4, column \"year\": \"1874\" follows \"1872\""));
  CHECK_THAT(warnings("date,x\n2024-03-02,1\n2024-03-01,2\n"), says("out of order"));
  CHECK_THAT(warnings("date,x\n30.01.2024,1\n31.01.2024,2\n02.02.2024,2\n"), says("a gap"));
  CHECK(warnings("date,x\n2023-01-31,1\n2023-02-28,2\n2023-03-31,2\n").empty());
  CHECK(warnings("date,x\n1/30/2024,1\n1/31/2024,2\n2/1/2024,2\n").empty());
  CHECK(warnings("sequence,step,x\na,0,1\na,1,5\nb,0,2\n").empty());
}

TEST_CASE("what is ambiguous is refused, and an option settles it", "[data]") {
  const std::string commas = "x\n1,120\n963\n";
  CHECK_THROWS_WITH(read(commas), says("line 2, column \"x\": \"1,120\" has a comma that could"));
  CHECK(read(commas, one_number, {.decimal_mark = ','}) == "1.12 963");
  CHECK(read(commas, one_number, {.decimal_mark = '.'}) == "1120 963");
  CHECK(read("x\n1.120.000,5\n", one_number, {.decimal_mark = ','}) == "1120000.5");
  CHECK_THROWS_WITH(read("x\n1,5\n2.5\n"), says("use one decimal mark"));
  CHECK_THROWS_WITH(read("x\n1,5\n", one_number, {.decimal_mark = '.'}), says("\"1,5\" is not"));

  const std::string points = "x\n1.120\n963\n";
  CHECK_THROWS_WITH(read(points), says("line 2, column \"x\": \"1.120\" has a point that could"));
  CHECK(read(points, one_number, {.decimal_mark = ','}) == "1120 963");
  CHECK(read(points, one_number, {.decimal_mark = '.'}) == "1.12 963");
  CHECK_THROWS_WITH(read("year;x\n1871;1.120\n1872;1.160\n"), says("has a point that could"));
  CHECK(read("year;x\n1871;1.120\n1872;0.160\n") == "1.12 0.16");
  CHECK(read("x\n1.120\n2\n") == "1.12 2");

  const std::string years = "year\n1871\n1872\n1873\n1874\n1875\n";
  CHECK_THROWS_WITH(read(years), says("is an index, and there is no other"));
  CHECK(read(years, one_number, {.columns = {"year"}}) == "1871 1872 1873 1874 1875");
  CHECK(read("time\n3\n1\n4\n1\n5\n") == "3 1 4 1 5");

  CHECK_THROWS_WITH(read("1,5\n2,5\n"), says("--decimal comma"));
  CHECK(read("1,5\n2,5\n", one_number, {.decimal_mark = ','}) == "1.5 2.5");

  CHECK_THROWS_WITH(read("Flow\nx\n1\n"), says("if this line is the header, pass --skip 1"));
  CHECK(read("Flow\nx\n1\n", one_number, {.skip = 1}) == "1");
  CHECK_THROWS_WITH(read("Flow\n1.5,2\n3.5,4\n", two_numbers), says("pass --skip 1"));

  CHECK_THROWS_WITH(read("a\nb\n", symbols({"a", "b"})), says("--header or --no-header"));
  CHECK_THROWS_WITH(read("a\nb\na\n", any_symbols), says("--header or --no-header"));
  CHECK(read("a\nb\n", symbols({"a", "b"}), {.header = false}) == "0 1");
  CHECK(read("2020\n5\n", one_number, {.header = true}) == "5");
}

TEST_CASE("symbols are looked up or collected", "[data]") {
  CHECK(read("x\ny\nx\nNA\n", symbols({"x", "y"})) == "1 0 nan");
  CHECK(read("x\nNA\nna\n", symbols({"EU", "NA"})) == "1 nan");
  CHECK(read("6\n1.0\n", symbols({"1", "6"})) == "1 0");
  CHECK(read("x\n\" \"\n'=a\n", symbols({"=a", " "})) == "1 0");
  CHECK(read("x\na\nz\n", {.alphabets = {Alphabet{{"a", "?"}, 1}}}) == "0 1");
  CHECK(open("x\nt\na\nNA\nt\n", any_symbols).alphabets()[0]->symbols == Texts{"a", "t"});
  CHECK(read("x\nna\nb\n", any_symbols, {.na_is_symbol = true}) == "1 0");
  CHECK(open("x\n10\n9.0\n9\n", any_symbols).alphabets()[0]->symbols == Texts{"9", "10"});
  CHECK_THROWS_WITH(read("x\na\nB\n", symbols({"a", "b"})),
                    says("line 3, column \"x\": unknown symbol \"B\"; the model has \"a\", \"b\""));

  Texts names;
  const DataFile labelled = open("x,tag\n1,wet\n2,\n3,dry\n", one_number, {.state_column = "tag"});
  CHECK(labelled.states("tag", names) == std::vector<std::optional<State>>{1, std::nullopt, 0});
  CHECK(names == Texts{"dry", "wet"});
}

TEST_CASE("a broken file is refused with the place and the cause", "[data]") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"", "data.csv is empty"},
      {"\n ,\n", "data.csv is empty"},
      {"x\n\n", "a header but no rows"},
      {"x\nabc\n1\n", "data.csv, line 2, column \"x\": \"abc\" is not a finite number"},
      {"x\n1\ninf\n", "line 3, column \"x\": \"inf\" is not a finite number"},
      {"x\n1e999\n", "\"1e999\" is not a finite number"},
      {"1.2.3\n4\n", "line 1, column 1: \"1.2.3\""},
      {"1 2\n3 4\n", "--delimiter space"},
      {"note,x\n\"a\r\nb\",1\r\nc,?\r\n", "line 4, column \"x\""},
      {"x\n1\n\"2\n3\n", "line 3, column 1: a quote is misplaced or never closed"},
      {"year,x\n1,1\n2,2\n3\n", "line 4: the row has 1 cell, but the table has 2 columns"},
      {"year,x\n1,1\n2,2,5\n3,3\n", "line 3: the row has 3 cells"},
      {"sequence,x\na,1,5\na,2,5\n", "line 1: this line does not name every column"},
      {"year,x\n1,1\n2,2\nTotal,3\n", "line 4, column \"year\": \"Total\" marks a row of totals"},
      {"x\n1\ncaf\xE9\n", "line 3: this is not UTF-8"},
      {std::string("x\0\n\0", 4), "line 1: this is not UTF-8"},
  }));
  const std::string file = text;
  CAPTURE(file);
  CHECK_THROWS_WITH(read(file), says(message));
}

TEST_CASE("a stream of FASTA may be cut anywhere, even within a byte-order mark", "[data]") {
  const Hmm model({1}, {{1}}, Categorical({{0.5, 0.5}}, {"A", "C"}));
  std::string_view text = "\xEF\xBB\xBF>one title\r\nAc\r\nN\r\n\xEF\xBB\xBF>two\r\nC";
  const std::size_t piece = GENERATE(1, 2, 5, 100);
  const auto give = [&](std::span<char> buffer) {
    const std::size_t size = text.copy(buffer.data(), piece);
    text.remove_prefix(size);
    return size;
  };
  std::string steps;
  const auto take = [&](const StreamedStep& step) {
    steps += fmt::format("{} line {}: {}; ", step.sequence, step.line, step.values[0]);
  };
  stream_data("data.fa", model, {},
              {give, take, [](const std::string& warning) { FAIL(warning); }});
  CHECK(steps == "one line 2: 0; one line 2: 1; one line 3: nan; two line 5: 1; ");
}

TEST_CASE("a stream finds the model's columns by name", "[data]") {
  const MultivariateGaussian emission(Table<double>(1, 2), {Table<double>{{1, 0}, {0, 1}}});
  const Hmm model = Hmm({1}, {{1}}, emission).with_column_names({"a", "b"});
  std::string_view text = "b,a\n1,2\n4,3\n";
  const auto give = [&](std::span<char> buffer) {
    const std::size_t size = text.copy(buffer.data(), buffer.size());
    text.remove_prefix(size);
    return size;
  };
  std::string steps;
  const auto take = [&](const StreamedStep& step) {
    steps += fmt::format("{}; ", fmt::join(step.values, ":"));
  };
  stream_data("data.csv", model, {},
              {give, take, [](const std::string& warning) { FAIL(warning); }});
  CHECK(steps == "2:1; 3:4; ");
}

}  // namespace trellis::test
