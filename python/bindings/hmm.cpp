// Hidden Markov models: their families, files, fitting and forecasts. The package wraps these
// functions in classes with keyword arguments and docstrings.
#include <nanobind/stl/filesystem.h>

#include <trellis/adaptor.hpp>
#include <trellis/models/family_list.hpp>
#include <trellis/models/fit.hpp>
#include <trellis/models/fitting/expectation.hpp>
#include <trellis/models/forecast.hpp>
#include <trellis/models/gibbs.hpp>
#include <trellis/models/model_file.hpp>
#include <trellis/models/selection.hpp>
#include <trellis/models/semi_markov.hpp>
#include <trellis/models/simulate.hpp>

#include "fields.hpp"
#include "suppliers.hpp"

BOOST_HANA_ADAPT_STRUCT(trellis::TransitionCovariates, centre, slopes);
BOOST_HANA_ADAPT_STRUCT(trellis::Durations, family, minimum, maximum, probabilities, mean, size);
BOOST_HANA_ADAPT_STRUCT(trellis::DurationCounts, ended, outlasted);
BOOST_HANA_ADAPT_STRUCT(trellis::Alphabet, symbols, unknown);
BOOST_HANA_ADAPT_STRUCT(trellis::FamilyChoice, name, alphabets, covariance, components, trials,
                        parts);
BOOST_HANA_ADAPT_STRUCT(trellis::Prior, initial, transition, emission, sticky, initial_counts,
                        transition_counts);
BOOST_HANA_ADAPT_STRUCT(trellis::Progress, states, updates, starts, starts_finished, objective);
BOOST_HANA_ADAPT_STRUCT(trellis::FitOptions, max_updates, tolerance, training, topology, prior,
                        frozen, known_states, floor);
BOOST_HANA_ADAPT_STRUCT(trellis::Search, states, family, transition_covariates, state_names,
                        restarts, seed, durations);
BOOST_HANA_ADAPT_STRUCT(trellis::SupervisedOptions, family, state_names, pseudocount,
                        unknown_symbol);
BOOST_HANA_ADAPT_STRUCT(trellis::Fit, model, log_likelihood, updates, stopped, history, collapsed,
                        warnings, starts, starts_at_best);
BOOST_HANA_ADAPT_STRUCT(trellis::Candidate, states, fit, parameters, aic, bic,
                        held_out_log_likelihood);
BOOST_HANA_ADAPT_STRUCT(trellis::Selection, candidates, held_out_steps, best_by_aic, best_by_bic,
                        best_by_held_out, interrupted);
BOOST_HANA_ADAPT_STRUCT(trellis::GibbsPrior, initial, transition, sticky, symbol, rate_shape,
                        rate_mean, mean, mean_weight, variance, variance_weight);
BOOST_HANA_ADAPT_STRUCT(trellis::GibbsOptions, draws, burn_in, thinning, prior, seed);
BOOST_HANA_ADAPT_STRUCT(trellis::ColumnForecast, mean, median, lower, upper, symbol_probabilities);
BOOST_HANA_ADAPT_STRUCT(trellis::Forecast, state_probabilities, columns);
BOOST_HANA_ADAPT_STRUCT(trellis::Simulation, states, observations);
BOOST_HANA_ADAPT_STRUCT(trellis::Moments, weight, mean, scatter);
BOOST_HANA_ADAPT_STRUCT(trellis::WeightedSample, values, weights, resolution);
BOOST_HANA_ADAPT_STRUCT(trellis::EmissionStatistics, moments, samples, counts, parts);
BOOST_HANA_ADAPT_STRUCT(trellis::Statistics, log_likelihood, initial, transitions, moves, emission,
                        durations);
BOOST_HANA_ADAPT_STRUCT(trellis::ColumnSample, changes, values, largest, previous, next_kept);

namespace trellis::python {

using namespace nb::literals;

template <>
inline constexpr auto names_of<Covariance> = std::array{"full", "diagonal", "tied"};
template <>
inline constexpr auto names_of<Topology> = std::array{"full", "left_to_right", "mixture"};
template <>
inline constexpr auto names_of<Training> = std::array{"baum_welch", "viterbi"};
template <>
inline constexpr auto names_of<DurationFamily> = duration_family_names;

template <>
struct Convert<Stop> {
  static nb::object to(Stop stop) { return nb::cast(stop_name(stop)); }
};

template <>
struct Convert<Emission> {
  static nb::object to(Emission emission) {
    return nb::module_::import_("trellis.families").attr("_wrapped")(std::move(emission));
  }
  static Emission from(nb::handle object, const std::string& name) {
    if (!nb::isinstance<Emission>(object)) {
      refuse_type(object, name, "a family, such as trellis.Gaussian(mean, sd)");
    }
    return nb::cast<const Emission&>(object);
  }
};

struct HmmModel final : Model {
  explicit HmmModel(Hmm model) : hmm(std::move(model)) {}

  Observations read(nb::handle data, nb::handle lengths = nb::none()) const {
    return read_observations(data, lengths, hmm.columns(), nb::find(*this));
  }

  Input input(nb::handle data, nb::handle lengths, Lifetime lifetime) const override {
    const Observations given = read(data, lengths);
    return without_gil([&] {
      Series series = given.series();
      if (lifetime == Lifetime::object) {
        Table<double> copy(series.rows(), series.columns());
        std::ranges::copy(given.array.entries(), copy.entries().begin());
        series = Series(std::move(copy));
      }
      auto chain = given.lengths ? semi_markov_batch(hmm, {series, *given.lengths}).nodes.chain()
                                 : semi_markov_chain(hmm, series).nodes;
      return Input(AnyChain::of(std::move(chain), given.array), given.lengths, hmm.stages());
    });
  }

  AnyFeed feed(Answers answers) const override {
    const auto feed = std::make_shared<SemiMarkovFeed>(
        answers == Answers::paths ? SemiMarkovFeed::for_paths(hmm)
                                  : SemiMarkovFeed::for_probabilities(hmm));
    const auto push = [feed, self = nb::find(*this)](nb::handle row, nb::handle pairwise) {
      if (!pairwise.is_none()) throw nb::type_error("a model's stream takes no pairwise scores");
      const nb::object numbers = imported().arrays.attr("row")(row, self);
      feed->push(Array<>(numbers).entries());
    };
    return {{AnyChain::of(Adaptor<const SemiMarkovFeed&>(*feed), feed).with_gil(), feed->stages()},
            push};
  }

  Hmm hmm;
};

template <>
struct Convert<Hmm> {
  static nb::object to(Hmm hmm) {
    return nb::module_::import_("trellis.hmm").attr("HMM").attr("_of")(HmmModel(std::move(hmm)));
  }
};

namespace {

/// What `work` gives, found without the GIL.
template <class Work>
nb::object compute(Work work) {
  return to_python(without_gil(work));
}

Emission read_emission(std::string_view name, const nb::dict& parameters) {
  return make_emission(name, [&]<class T>(const char* key, std::type_identity<T>) {
    return from_entry<T>(parameters, key);
  });
}

void bind_emission(nb::module_& module) {
  module.def("family_names", [] { return to_python(family_names()); });
  nb::class_<Emission>(module, "Emission")
      .def(nb::init<const Emission&>())
      .def("__init__",
           [](Emission* self, std::string_view name, const nb::dict& parameters) {
             new (self) Emission(read_emission(name, parameters));
           })
      .def_prop_ro("name", &Emission::name, "The family's name in a model file.")
      .def_prop_ro("states", &Emission::states, "The number of states.")
      .def_prop_ro("width", &Emission::columns, "How many columns it reads, covariates included.")
      .def("_alphabet",
           [](const Emission& self, std::size_t column) {
             const Alphabet* alphabet = column < self.columns() ? self.alphabet(column) : nullptr;
             return alphabet != nullptr ? to_python(*alphabet) : nb::none();
           })
      .def("_parameters", [](const Emission& self) {
        nb::dict parameters;
        for_each_parameter(
            self, [&](const char* key, const auto& value) { parameters[key] = to_python(value); });
        return parameters;
      });
}

template <auto member>
nb::object property(const HmmModel& model) {
  return to_python((model.hmm.*member)());
}

Hmm make_model(const nb::dict& parts) {
  using Names = std::vector<std::string>;
  const Hmm model(from_entry<std::vector<double>>(parts, "initial"),
                  from_entry<Table<double>>(parts, "transition"),
                  from_entry<Emission>(parts, "emission"), from_entry<Names>(parts, "state_names"),
                  from_entry<TransitionCovariates>(parts, "covariates"));
  const auto durations = from_entry<std::optional<Durations>>(parts, "durations");
  return (durations ? model.with_durations(*durations) : model)
      .with_column_names(from_entry<Names>(parts, "column_names"));
}

void bind_model(nb::module_& module) {
  nb::class_<HmmModel, Model>(module, "Hmm")
      .def(nb::init<const HmmModel&>())
      .def("__init__",
           [](HmmModel* self, const nb::dict& parts) { new (self) HmmModel(make_model(parts)); })
      .def_prop_ro("states", property<&Hmm::states>, "The number of states.")
      .def_prop_ro("columns", property<&Hmm::columns>,
                   "The number of columns of data, covariates included.")
      .def_prop_ro("state_names", property<&Hmm::state_names>, "A name for each state.")
      .def_prop_ro("column_names", property<&Hmm::column_names>, "A name for each column, or none.")
      .def("_initial", property<&Hmm::initial>)
      .def("_transition", property<&Hmm::transition>)
      .def("_emission", property<&Hmm::emission>)
      .def("_covariates", property<&Hmm::covariates>)
      .def("_durations",
           [](const HmmModel& self) {
             return self.hmm.has_durations() ? to_python(self.hmm.durations()) : nb::none();
           })
      .def("_warnings", property<&Hmm::warnings>);

  using File = std::filesystem::path;
  module.def("parse_model", [](std::string_view text) { return HmmModel(parse_model(text)); });
  module.def("format_model", [](const HmmModel& model) { return format_model(model.hmm); });
  module.def("load_model", [](const File& path) { return HmmModel(load_model(path)); });
  module.def("save_model",
             [](const HmmModel& model, const File& path) { save_model(model.hmm, path); });
}

FitOptions fit_options(nb::handle fields, nb::handle report) {
  auto options = from_python<FitOptions>(fields, "options");
  options.progress = [report](const Progress& progress) { return go_on(report, progress); };
  return options;
}

/// Data as `trellis._arrays.observations` gives it: rows, and lengths or None.
Observations read_data(const nb::tuple& data) { return read_observations(data[0], data[1]); }

void bind_fitting(nb::module_& module) {
  const auto report = "report"_a.none();
  module.def(
      "fit",
      [](const HmmModel& start, const nb::tuple& data, nb::handle fields, nb::handle progress) {
        const auto given = read_data(data);
        const auto options = fit_options(fields, progress);
        return compute([&] { return fit(start.hmm, given.sequences(), options); });
      },
      "start"_a, "data"_a, "options"_a, report);
  module.def(
      "search",
      [](nb::handle wanted, const nb::tuple& data, nb::handle fields, nb::handle progress) {
        const auto search = from_python<Search>(wanted, "search");
        const auto given = read_data(data);
        const auto options = fit_options(fields, progress);
        return compute([&] { return fit(search, given.sequences(), options); });
      },
      "search"_a, "data"_a, "options"_a, report);
  module.def(
      "select",
      [](nb::handle states, nb::handle wanted, const nb::tuple& data, nb::handle fields,
         double held_out, nb::handle progress) {
        const auto counts = from_python<std::vector<std::size_t>>(states, "states");
        const auto search = from_python<Search>(wanted, "search");
        const auto given = read_data(data);
        const auto options = fit_options(fields, progress);
        return compute(
            [&] { return select_states(counts, search, given.sequences(), options, held_out); });
      },
      "states"_a, "search"_a, "data"_a, "options"_a, "held_out"_a, report);
  module.def("fit_supervised", [](const nb::tuple& data, nb::handle labels, nb::handle fields) {
    const auto given = read_data(data);
    const auto states = read_states(labels, "states");
    const auto options = from_python<SupervisedOptions>(fields, "options");
    return compute([&] { return fit_supervised(given.sequences(), states, options); });
  });
  module.def(
      "gibbs",
      [](const HmmModel& start, const nb::tuple& data, nb::handle fields, nb::handle progress) {
        const auto given = read_data(data);
        auto options = from_python<GibbsOptions>(fields, "options");
        options.progress = [&](std::size_t made, std::size_t wanted) {
          return go_on(progress, made, wanted);
        };
        return compute([&] { return gibbs_sample(start.hmm, given.sequences(), options); });
      },
      "start"_a, "data"_a, "options"_a, report);
  module.def("free_parameters", [](const HmmModel& model) { return free_parameters(model.hmm); });
}

/// The pieces of a fit whose data are spread over machines. Statistics travel as dicts of arrays.
void bind_corpus(nb::module_& module) {
  module.def("statistics", [](const HmmModel& model, const nb::tuple& data, nb::handle training) {
    const auto given = read_data(data);
    const auto kind = from_python<Training>(training, "training");
    return compute(
        [&] { return TrainingData(model.hmm, given.sequences()).statistics(model.hmm, kind); });
  });
  module.def("merge_statistics", [](nb::handle list) {
    auto parts = from_python<std::vector<Statistics>>(list, "statistics");
    for (std::size_t index = 1; index < parts.size(); ++index) parts[0].merge(parts[index]);
    return to_python(std::move(parts.at(0)));
  });
  module.def("sample_columns", [](nb::handle list, const nb::tuple& data, std::size_t steps) {
    auto samples = from_python<std::vector<ColumnSample>>(list, "samples");
    sample_columns(samples, read_data(data).series(), steps);
    return to_python(std::move(samples));
  });
  module.def(
      "fit_corpus",
      [](const HmmModel& start, std::size_t steps, nb::handle samples, nb::handle statistics,
         nb::handle log_likelihood, nb::handle fields, nb::handle progress) {
        const Corpus corpus{
            steps, from_python<std::vector<ColumnSample>>(samples, "samples"),
            [&](const Hmm& model, Training training) {
              return from_python<Statistics>(statistics(to_python(model), to_python(training)), "");
            },
            [&](const Hmm& model) { return nb::cast<double>(log_likelihood(to_python(model))); }};
        return to_python(fit(start.hmm, corpus, fit_options(fields, progress)));
      },
      "start"_a, "steps"_a, "samples"_a, "statistics"_a, "log_likelihood"_a, "options"_a,
      "report"_a.none());
}

void bind_uses(nb::module_& module) {
  module.def("stationary_distribution", [](const HmmModel& model) {
    return compute([&] { return stationary_distribution(model.hmm); });
  });
  module.def("simulate",
             [](const HmmModel& model, nb::handle sizes, nb::handle rows, nb::handle given_seed) {
               const std::uint64_t seed = read_whole(given_seed, "seed");
               const auto lengths = from_python<std::vector<std::size_t>>(sizes, "steps");
               const auto given = read_observations(rows);
               return compute([&] {
                 Random random(seed);
                 std::vector<Simulation> drawn;
                 Series left = given.series();
                 for (const std::size_t length : lengths) {
                   poll_interrupts();
                   const bool last = drawn.size() + 1 == lengths.size();
                   const std::size_t taken = last ? left.rows() : std::min(length, left.rows());
                   drawn.push_back(simulate(model.hmm, length, random, left.some_rows(0, taken)));
                   left = left.some_rows(taken, left.rows() - taken);
                 }
                 return drawn;
               });
             });
  module.def("predicted_states", [](const HmmModel& model, nb::handle rows) {
    const auto given = read_observations(rows);
    return compute([&] { return predicted_states(model.hmm, given.series()); });
  });
  module.def("predictive_log_densities", [](const HmmModel& model, nb::handle rows) {
    const auto given = read_observations(rows);
    return compute([&] { return predictive_log_densities(model.hmm, given.series()); });
  });
  module.def("forecast", [](const HmmModel& model, nb::handle rows, nb::handle steps, double level,
                            nb::handle covariates) {
    const std::size_t horizon = read_whole(steps, "horizon");
    const auto given = read_observations(rows);
    const auto ahead = read_observations(covariates);
    return compute(
        [&] { return forecast(model.hmm, given.series(), horizon, {level, ahead.series()}); });
  });
  module.def("pseudo_residuals", [](const HmmModel& model, const nb::tuple& data, bool randomised,
                                    nb::handle given_seed) {
    const std::uint64_t seed = read_whole(given_seed, "seed");
    const auto given = read_data(data);
    const auto counts = randomised ? CountResiduals::randomised : CountResiduals::mid_quantile;
    return compute([&] { return pseudo_residuals(model.hmm, given.sequences(), {counts, seed}); });
  });
}

}  // namespace

void bind_hmm(nb::module_& module) {
  bind_emission(module);
  bind_model(module);
  bind_fitting(module);
  bind_corpus(module);
  bind_uses(module);
}

}  // namespace trellis::python
