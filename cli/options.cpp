#include "options.hpp"

#include <fmt/format.h>

#include <trellis/threads.hpp>

namespace trellis::cli {

void declare_model(Arguments& arguments, std::string& path) {
  arguments.text({"MODEL", "", "A model file (JSON)"}, path);
}

void declare_data(Arguments& arguments, std::string& path) {
  arguments.text(
      {"DATA", "",
       "A table with one row for each step, FASTA, CoNLL columns, or - for standard input"},
      path);
}

void declare_seed(Arguments& arguments, std::uint64_t& seed) {
  arguments.whole({"--seed", "S", "Seeds the random draws"}, seed);
}

void declare_json(Arguments& arguments, bool& json) {
  arguments.flag("--json", "Print everything as one JSON object", json);
}

void declare_threads(Arguments& arguments) {
  arguments.option({"--threads", "N", "The most threads to use (default one for each core)"},
                   [](const std::string& text) { set_threads(parse_whole(text, {1, 4096})); });
}

void declare_table(Arguments& arguments, std::string& path, std::string_view content) {
  arguments.text({"--table", "FILE",
                  fmt::format("Write {} as CSV; - prints that instead of the summary", content)},
                 path);
}

void declare_format(Arguments& arguments, Format& format) {
  arguments.choice({"--format", "NAME", "How to print the table"}, format,
                   {{"text", Format::text},
                    {"markdown", Format::markdown},
                    {"latex", Format::latex},
                    {"csv", Format::csv},
                    {"json", Format::json}});
  arguments.flag("--json", "The same as --format json", [&] { format = Format::json; });
  arguments.exclusive("--json", {"--format"});
}

void declare_data_options(Arguments& arguments, DataOptions& options) {
  arguments.group("Reading the data");
  arguments.choice(
      {"--data-format", "NAME", "What the file is, if that is not recognised"}, options.format,
      {{"table", DataFormat::table}, {"fasta", DataFormat::fasta}, {"conll", DataFormat::conll}});
  arguments.texts({"--column", "NAME", "Take this column, by name or number, as the observation"},
                  options.columns);
  arguments.texts({"--covariate", "NAME", "Take this column as a covariate"}, options.covariates);
  arguments.text({"--sequence-column", "NAME",
                  "The column that names the sequences, if it is not "
                  "called sequence"},
                 options.sequence_column);
  arguments.choice(
      {"--delimiter", "NAME", "What separates the cells"}, options.delimiter,
      {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"space", ' '}, {"bar", '|'}});
  arguments.choice({"--decimal", "MARK", "The decimal mark; the other may separate thousands"},
                   options.decimal_mark, {{"point", '.'}, {"comma", ','}});
  arguments.flag("--header", "The first row names the columns", [&] { options.header = true; });
  arguments.flag("--no-header", "The first row is data", [&] { options.header = false; });
  arguments.exclusive("--header", {"--no-header"});
  arguments.whole({"--skip", "N", "Ignore the first N lines"}, options.skip);
  arguments.choice(
      {"--empty-rows", "AS", "Read an empty row as a step, nothing or the end of a sequence"},
      options.empty_rows,
      {{"missing", EmptyRows::keep}, {"skip", EmptyRows::skip}, {"split", EmptyRows::split}});
}

}  // namespace trellis::cli
