#include "input.hpp"

#include <trellis/isa.hpp>
#include <trellis/models/data/text.hpp>
#include <trellis/models/limits.hpp>
#include <trellis/models/model_file.hpp>
#include <trellis/semirings/queries.hpp>

#include "options.hpp"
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
  declare_threads(arguments);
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
