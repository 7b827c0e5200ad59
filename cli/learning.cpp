#include "learning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <system_error>
#include <trellis/models/family_choice.hpp>
#include <trellis/models/limits.hpp>
#include <trellis/models/model_file.hpp>
#include <trellis/models/parameters.hpp>

#include "input.hpp"
#include "options.hpp"
#include "output.hpp"
#include "text.hpp"

namespace trellis::cli {
namespace {

std::string parse_family(const std::string& name) {
  const std::vector<std::string_view> names = family_names();
  return std::string(names[parse_choice(name, names)]);
}

DataOptions with_covariates(DataOptions options, const std::vector<std::string>& more) {
  options.covariates.insert(options.covariates.end(), more.begin(), more.end());
  return options;
}

/// One column cannot be out of order, so it is left free to have any name.
void note_headers(const DataFile& data, DataOptions& options) {
  if (data.headers().size() > 1) options.model_columns = data.headers();
}

ColumnTypes column_types_of(const FamilyChoice& family, std::size_t covariates) {
  ColumnTypes types{.alphabets = {}};
  for (const std::string& name : family.parts.empty() ? std::vector{family.name} : family.parts) {
    types.alphabets.push_back(name == "categorical" ? std::optional(Alphabet{}) : std::nullopt);
  }
  types.alphabets.resize(types.alphabets.size() + covariates);
  types.open_ended = family.name == "gaussian" || family.name == "multivariate_gaussian" ||
                     family.name == "gaussian_mixture";
  return types;
}

}  // namespace

void Learning::declare_family(Arguments& arguments) {
  FamilyChoice& family = search.family;
  arguments.group("The model");
  arguments.option(
      {"--family", "F",
       fmt::format("The emission: {} (default {})", fmt::join(family_names(), ", "), family.name)},
      [&](const std::string& name) { family.name = parse_family(name); });
  arguments.option({"--parts", "F,F,..", "For independent: each column's family"},
                   [&](const std::string& list) {
                     for (const auto& name : split(list))
                       family.parts.push_back(parse_family(name));
                   });
  arguments.choice(
      {"--covariance", "KIND", "For Gaussians on several columns"}, family.covariance,
      {{"full", Covariance::full}, {"diagonal", Covariance::diagonal}, {"tied", Covariance::tied}});
  arguments.whole({"--components", "N", "For gaussian_mixture"}, family.components, {1, 1000});
  arguments.real({"--trials", "N", "For binomial, which requires it"}, family.trials, {1});
  arguments.flag("--na-is-symbol",
                 "For categorical: NA, and N in FASTA, are symbols and not missing",
                 data_options.na_is_symbol);
  arguments.texts({"--transition-covariate", "NAME", "Let the transitions depend on this column"},
                  transition_covariates);
  arguments.choice({"--topology", "NAME", "The moves allowed"}, options.topology,
                   {{"full", Topology::full},
                    {"left_to_right", Topology::left_to_right},
                    {"mixture", Topology::mixture}});
  arguments.option({"--durations", "F",
                    fmt::format("Make it semi-Markov, with durations of this family: {}",
                                fmt::join(duration_family_names, ", "))},
                   [this](const std::string& name) {
                     const std::size_t index = parse_choice(
                         name, {duration_family_names.begin(), duration_family_names.end()});
                     search.durations = Durations{static_cast<DurationFamily>(index)};
                   });
  arguments.whole({"--min-duration", "N", "The fewest steps that a state lasts (default 1)"},
                  min_duration, {1, max_stages});
  arguments.whole({"--max-duration", "N", "The most steps that a state lasts"}, max_duration,
                  {1, max_stages});
  arguments.needs({"--min-duration", "--max-duration"}, "--durations");
  arguments.needs({"--durations"}, "--max-duration");
}

void Learning::declare_updates(Arguments& arguments) {
  arguments.group("The search");
  arguments.whole({"--max-updates", "N", "Stop after this many updates"}, options.max_updates);
  arguments.real({"--tolerance", "X", "Stop when an update gains less; 0 never stops early"},
                 options.tolerance, {0});
  arguments.whole({"--restarts", "N", "How many starts to try"}, search.restarts, {1, 10'000});
  declare_seed(arguments, search.seed);
  arguments.choice({"--training", "NAME", "Count along all paths or the best"}, options.training,
                   {{"baum_welch", Training::baum_welch}, {"viterbi", Training::viterbi}});
  arguments.texts({"--freeze", "KEY",
                   "Keep initial, transition, durations, emission, or one of its keys such as sd"},
                  options.frozen);
  arguments.real({"--floor", "X", "The least spread, as a share of the data's typical change"},
                 options.floor, {0});
  declare_threads(arguments);
}

void Learning::declare_prior(Arguments& arguments) {
  arguments.group("The prior");
  arguments.real({"--pseudocount", "X", "Add this to the count of every start, move and symbol"},
                 pseudocount, {0});
  arguments.real({"--initial-pseudocount", "X", "The same for starts only"}, initial_pseudocount,
                 {0});
  arguments.real({"--transition-pseudocount", "X", "For moves only"}, transition_pseudocount, {0});
  arguments.real({"--emission-pseudocount", "X", "For symbols only"}, emission_pseudocount, {0});
  arguments.real({"--sticky", "X", "Add this to each state's count of staying"},
                 options.prior.sticky, {0});
}

DataFile Learning::read_for(const Hmm& start) {
  DataFile data = read_data(data_path, start, with_covariates(data_options, transition_covariates));
  note_headers(data, data_options);
  return data;
}

void Learning::save(const Hmm& model, const std::string& path) const {
  save_model(model.with_column_names(data_options.model_columns), path);
}

DataFile Learning::read_for_search() {
  FamilyChoice& family = search.family;
  require((family.name == "independent") != family.parts.empty(),
          "--family independent and --parts need each other");
  require((family.name == "gaussian_regression") != data_options.covariates.empty(),
          "--family gaussian_regression and --covariate need each other; for the transitions, use "
          "--transition-covariate");
  require(family.trials ||
              (family.name != "binomial" && std::ranges::count(family.parts, "binomial") == 0),
          "the binomial family needs --trials");
  if (search.durations) {
    search.durations->minimum = min_duration.value_or(1);
    search.durations->maximum = max_duration.value_or(0);
  }
  const DataOptions reading = with_covariates(data_options, transition_covariates);
  DataFile data = load_data(data_path, column_types_of(family, reading.covariates.size()), reading);
  warn(data.warnings());
  if (const auto cause = data.unobserved_column()) {
    throw InvalidInput("{}, so there is nothing to fit", *cause);
  }
  require_room(data, 1, 1);
  note_headers(data, data_options);

  search.transition_covariates = transition_covariates.size();
  const std::size_t emitted = data.series().columns() - search.transition_covariates;
  for (std::size_t column = 0; column < emitted; ++column) {
    family.alphabets.push_back(data.alphabets()[column].value_or(Alphabet{}));
  }
  const Series observations = data.series().some_columns(0, emitted);
  data.refuse(detail::placeholder(family, 1, observations).find_fault(observations));
  return data;
}

FitOptions Learning::reporting_to(ProgressLine& line) const {
  FitOptions complete = options;
  const double usual = pseudocount.value_or(0);
  complete.prior.initial = initial_pseudocount.value_or(usual);
  complete.prior.transition = transition_pseudocount.value_or(usual);
  complete.prior.emission = emission_pseudocount.value_or(usual);
  complete.progress = [&line](const Progress& progress) {
    return line.show(fmt::format(
        "{}, update {}{}: {}", counted(progress.states, "state"), progress.updates,
        progress.starts == 1
            ? ""
            : fmt::format(", {} of {} starts done", progress.starts_finished, progress.starts),
        decimal(progress.objective)));
  };
  return complete;
}

void Learning::require_room(const DataFile& data, std::size_t states, std::size_t starts) const {
  detail::check_state_count(states);
  std::size_t symbols = 0;
  std::size_t numbers = 0;
  for (const std::optional<Alphabet>& alphabet : data.alphabets()) {
    symbols += alphabet ? alphabet->symbols.size() : 0;
    numbers += alphabet ? 0 : 1;
  }
  // A start holds its transitions, their logarithms and their counts, and its emission twice.
  const std::size_t parameters = (3 * states) + (2 * (symbols + (numbers * numbers)));
  // With durations, a sweep keeps the messages of about the square root of its steps.
  const auto kept = static_cast<std::size_t>(std::sqrt(std::ranges::max(data.lengths())));
  const std::size_t per_state =
      data.series().rows() + (starts * parameters) + (kept * max_duration.value_or(0));
  require_memory(
      bytes_of<double>(states, per_state),
      fmt::format("fitting {} from {}", counted(states, "state"), counted(starts, "start")));
}

void check_model_destination(const std::string& path, const std::string& data_path) {
  require(path != "-" && !path.empty(), "--out needs the name of a file");
  check_distinct(path, {data_path});
  const auto refuse = [&](int cause) {
    throw std::system_error(cause, std::generic_category(), "cannot write to " + path);
  };
  if (std::filesystem::is_directory(path)) refuse(EISDIR);
  const std::filesystem::path needed =
      std::filesystem::exists(path) ? path : std::filesystem::absolute(path).parent_path().string();
  if (access(needed.c_str(), W_OK) != 0) refuse(errno);
}

}  // namespace trellis::cli
