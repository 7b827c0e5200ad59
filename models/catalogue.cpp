#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/hana/for_each.hpp>
#include <concepts>
#include <trellis/errors.hpp>
#include <trellis/semirings/built_in.hpp>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/total.hpp>

namespace trellis {
namespace {

void check_count(std::string_view name, std::size_t value, std::size_t most) {
  if (value >= 1 && value <= most) return;
  throw InvalidInput("{} is {}; it must be from 1 to {}", name, value, most);
}

/// The temperature and the order are checked by their semirings.
void check_ranges(const TotalOptions& options, const detail::Source<double>& source) {
  check_count("k", options.k, TotalOptions::most_k);
  check_count("the degree", options.degree, TotalOptions::most_degree);
  const std::size_t nodes = most_states(source);
  check_count("nodes_per_state", options.nodes_per_state, nodes);
  if (options.state) detail::check_state(*options.state, nodes / options.nodes_per_state);
}

/// In these, the total is the lift of the best path's score, so they share max-plus's vector code.
template <class S>
concept ImageOfMaxPlus =
    std::same_as<S, Boolean<>> || std::same_as<S, MinPlus<>> || std::same_as<S, MaxTimes<>>;

template <Semiring S>
std::vector<ValueOf<S>> totals(const S& semiring, const detail::Source<double>& source) {
  if constexpr (ImageOfMaxPlus<S>) {
    std::vector<ValueOf<S>> lifted;
    for (const double best : totals(MaxPlus<>{}, source)) lifted.push_back(semiring.lift(best));
    return lifted;
  } else {
    constexpr Isa isa = Vectorisable<S> ? Isa::dispatched : Isa::scalar;
    return detail::run<isa>(detail::TotalJob<S>{semiring, source});
  }
}

}  // namespace

std::vector<CatalogueEntry> catalogue() {
  std::vector<CatalogueEntry> entries;
  boost::hana::for_each(built_in_semirings,
                        [&](const auto& entry) { entries.push_back({entry.name, entry.summary}); });
  return entries;
}

std::vector<Figure> detail::named_total(std::string_view name, const Source<double>& source,
                                        const TotalOptions& options) {
  check_ranges(options, source);
  // At these settings a semiring's formula is a limit, which another semiring computes.
  if (name == "tempered" && options.temperature == 0) name = "max_plus";
  if (name == "renyi" && options.order == 1) name = "entropy";

  std::vector<Figure> figures;
  std::vector<std::string_view> names;
  boost::hana::for_each(built_in_semirings, [&](const auto& entry) {
    names.push_back(entry.name);
    if (entry.name != name) return;
    const auto semiring = entry.make(options);
    for (const auto& total : totals(semiring, source)) {
      figures.emplace_back(entry.report(semiring, total));
    }
  });
  if (figures.empty()) {
    throw InvalidInput("there is no semiring \"{}\"; choose one of {}", name,
                       fmt::join(names, ", "));
  }
  if (std::holds_alternative<std::vector<Path>>(figures.front())) {
    lead_with_viterbi<Isa::dispatched>(source, [&](std::size_t sequence) -> std::vector<Path>& {
      return std::get<std::vector<Path>>(figures[sequence]);
    });
  }
  return figures;
}

}  // namespace trellis
