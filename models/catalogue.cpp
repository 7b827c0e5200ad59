#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/hana/for_each.hpp>
#include <trellis/errors.hpp>
#include <trellis/semirings/built_in.hpp>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/total.hpp>
#include <type_traits>

namespace trellis {

std::vector<CatalogueEntry> catalogue() {
  std::vector<CatalogueEntry> entries;
  boost::hana::for_each(built_in_semirings,
                        [&](const auto& entry) { entries.push_back({entry.name, entry.summary}); });
  return entries;
}

std::vector<Figure> detail::named_total(std::string_view name, const Source<double>& source,
                                        const TotalOptions& options) {
  std::vector<Figure> figures;
  std::vector<std::string_view> names;
  boost::hana::for_each(built_in_semirings, [&](const auto& entry) {
    names.push_back(entry.name);
    if (entry.name != name) return;
    using S = decltype(entry.make(options));
    constexpr Isa isa = Vectorisable<S> ? Isa::dispatched : Isa::scalar;
    for (const auto& total : run<isa>(TotalJob<S>{entry.make(options), source})) {
      figures.push_back(entry.report(total));
    }
  });
  if (figures.empty()) {
    throw InvalidInput("there is no semiring \"{}\"; choose one of {}", name,
                       fmt::join(names, ", "));
  }
  return figures;
}

}  // namespace trellis
