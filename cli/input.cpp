#include "input.hpp"

#include <trellis/isa.hpp>
#include <trellis/models/data/text.hpp>
#include <trellis/models/limits.hpp>
#include <trellis/models/model_file.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/threads.hpp>

#include "output.hpp"
#include "potentials.hpp"
#include "text.hpp"

namespace trellis::cli {
namespace {

Hmm model_in(std::string_view text, const std::string& path, DataOptions& options) {
  Hmm model = parse_model_file(text, detail::source_name(path));
  for (const auto& warning : model.warnings()) warn(fmt::format("{}: {}", path, warning));
  options.model_columns = model.column_names();
  return model;
}

Input read_input(Input::Paths paths) {
  require(paths.model != "-" || paths.data != "-", "standard input can hold only one file");
  const detail::Text text = detail::read_text(paths.model);
  if (paths.takes_potentials && NpyArray::is_from_numpy(text)) return read_potentials(text, paths);
  require(paths.initial.empty() && paths.final.empty() && paths.state_names.empty(),
          "--initial, --final and --state-names go with log-potentials, not with a model file");
  const Hmm model = model_in(text, paths.model, paths.options);
  return {model, read_data(paths.data, model, paths.options)};
}

}  // namespace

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

Hmm read_model(const std::string& path, DataOptions& options) {
  return model_in(detail::read_text(path), path, options);
}

DataFile read_data(const std::string& path, const Hmm& model, const DataOptions& options) {
  DataFile data = load_data(path, model, options);
  warn(data.warnings());
  if (const auto cause = data.unobserved_column()) warn(*cause);
  return data;
}

Series read_covariates(const std::string& path, const Hmm& model, std::string_view option) {
  const std::size_t count = model.covariate_columns();
  require(path.empty() == (count == 0),
          fmt::format("the model has {}, so {} {}", counted(count, "covariate"), option,
                      count == 0 ? "does not apply" : "is required"));
  if (count == 0) return {};
  const DataFile data = load_data(path, {.alphabets = std::vector<std::optional<Alphabet>>(count)});
  warn(data.warnings());
  return data.series();
}

std::string outline(const Hmm& model) {
  const std::string_view family = model.emission().name();
  std::string text = fmt::format("{}, {}{}", counted(model.states(), "state"), family,
                                 family == potentials_name ? "" : " emission");
  if (!model.has_durations()) return text;
  const Durations& durations = model.durations();
  return fmt::format("{}, {} durations from {} to {}", text, duration_family_name(durations.family),
                     durations.minimum, durations.maximum);
}

std::string extent(const DataFile& data) {
  return counted(data.lengths().size(), "sequence") + ", " + counted(data.series().rows(), "step");
}

void Input::Paths::declare(Arguments& arguments) {
  declare_model(arguments, model);
  declare_data(arguments, data);
  if (takes_potentials) declare_potentials(arguments, *this);
  declare_data_options(arguments, options);
}

Input::Input(const Paths& paths) : Input(read_input(paths)) {}

Input::Input(const Hmm& hmm, const DataFile& file)
    : Input(hmm, file, InputChain(hmm.without_durations().batch(file.sequences()).chain())) {}

Input::Input(Hmm hmm, DataFile file, InputChain chain)
    : model(std::move(hmm)),
      data(std::move(file)),
      batch{{{std::move(chain), model.stages()}, data.lengths()}, model.stages()} {}

Series Input::series(std::size_t sequence) const {
  const StepRange steps = batch.sequences()[sequence];
  return data.series().some_rows(steps.first, steps.length());
}

std::string Input::summary() const {
  return fmt::format("{}; {}; running on {}", outline(model), extent(data),
                     isa_name(dispatched_isa()));
}

void Input::require_tables(std::size_t count, std::string_view what) const {
  // With durations, only one sequence at a time has tables of nodes.
  const std::size_t steps =
      model.has_durations() ? std::ranges::max(data.lengths()) : data.series().rows();
  require_memory(bytes_of<double>(steps, count * batch.nodes.chain().states(0)), what);
}

void Input::require_possible() const {
  const std::vector<double> log_likelihoods = log_likelihood(batch);
  const auto found = std::ranges::find(log_likelihoods, -infinity<double>);
  if (found == log_likelihoods.end()) return;
  const std::size_t index = found - log_likelihoods.begin();
  const std::size_t step = *impossible_at(batch[index]);
  throw InvalidInput("{}: sequence \"{}\" is impossible under the model from step {}",
                     data.place(batch.sequences()[index].first + step),
                     data.sequence_names()[index], step);
}

void write_sequences(Json& json, const Input& input,
                     const std::function<void(std::size_t)>& fields) {
  json.field("states", input.model.state_names());
  json.key("sequences").array([&] {
    for (std::size_t index = 0; index < input.batch.size(); ++index) {
      json.object([&] {
        json.field("name", input.data.sequence_names()[index]);
        fields(index);
      });
    }
  });
}

void write_impossible(Json& json, std::size_t step) {
  json.field("log_likelihood", -infinity<double>);
  json.field("impossible_at", step);
}

}  // namespace trellis::cli
