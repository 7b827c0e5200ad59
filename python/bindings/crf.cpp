// The linear-chain CRF, which trellis.crf wraps in an estimator.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <trellis/models/crf.hpp>

#include "crf_reader.hpp"
#include "suppliers.hpp"

namespace trellis::python {
namespace {

using namespace nb::literals;

/// Whichever answers were asked for, with the best labels by name.
nb::list tag_sequences(const Crf& model, const CrfData& data, const nb::list& names,
                       const TagOptions& options) {
  const auto named = [&](const std::vector<State>& labels) {
    nb::list list;
    for (const State label : labels) list.append(names[label]);
    return list;
  };
  nb::list results;
  for (Tagging& tagging : without_gil([&] { return tag(model, data, options); })) {
    nb::list ranked;
    for (const RankedPath& path : tagging.n_best) {
      ranked.append(
          nb::make_tuple(named(path.states), path.log_probability, path.posterior_probability));
    }
    results.append(nb::make_tuple(
        named(tagging.labels), tagging.log_probability, ranked,
        options.marginals ? to_python(std::move(tagging.marginals)) : nb::none(), tagging.entropy));
  }
  return results;
}

nb::tuple train(const CrfData& data, const nb::dict& given, nb::handle report) {
  const auto option = [&]<class T>(const char* key, T& value) {
    value = from_entry<T>(given, key);
  };
  CrfOptions options;
  option("l1", options.l1);
  option("l2", options.l2);
  option("max_iterations", options.max_iterations);
  option("tolerance", options.tolerance);
  option("all_pairs", options.all_pairs);
  option("bio", options.bio);
  if (const nb::object moves = given["forbidden"]; !nb::try_cast(moves, options.forbidden)) {
    refuse_type(moves, "forbidden", "a list of pairs of labels");
  }
  options.progress = [&](std::size_t iterations, double loss) {
    return go_on(report, iterations, loss);
  };
  CrfFit fit = without_gil([&] { return train_crf(data, options); });
  return nb::make_tuple(std::move(fit.model), fit.history, stop_name(fit.stopped), fit.warnings);
}

}  // namespace

void bind_crf(nb::module_& module) {
  nb::class_<CrfData>(module, "CrfData")
      .def(
          "__init__",
          [](CrfData* self, nb::handle features, nb::handle labels) {
            new (self) CrfData(CrfReader().read(features, labels));
          },
          "features"_a.none(), "labels"_a = nb::none());

  nb::class_<Crf>(module, "CrfModel")
      .def_static("load", &load_crf, "path"_a)
      .def_static("parse", &parse_crf, "text"_a)
      .def_static("train", &train, "data"_a, "options"_a, "report"_a.none())
      .def("save", &save_crf, "path"_a)
      .def("format", &format_crf)
      .def("labels", &Crf::labels)
      .def("transition", [](const Crf& model) { return to_python(model.transition()); })
      .def("weights",
           [](const Crf& model) {
             nb::list all;
             for (const auto& [name, labels, weights] : model.weights()) {
               all.append(nb::make_tuple(name, labels, weights));
             }
             return all;
           })
      .def(
          "chain",
          [](const Crf& model, const CrfData& data) {
            return Input(AnyChain::of(model.chain(data)));
          },
          "data"_a)
      .def(
          "accuracy",
          [](const Crf& model, const CrfData& data) {
            return without_gil([&] { return tag_accuracy(model, data, tag(model, data)); })
                .of_tokens();
          },
          "data"_a)
      .def(
          "tag",
          [](const Crf& model, const CrfData& data, const nb::list& names, bool probability,
             nb::handle n_best, bool marginals, bool entropy) {
            const auto paths = from_python<std::size_t>(n_best, "n");
            return tag_sequences(model, data, names, {probability, paths, marginals, entropy});
          },
          "data"_a, "names"_a, "probability"_a = false, "n_best"_a = 0, "marginals"_a = false,
          "entropy"_a = false);
}

}  // namespace trellis::python
