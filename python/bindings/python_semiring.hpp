#pragma once

#include <array>
#include <trellis/models/stages.hpp>
#include <trellis/semiring.hpp>

#include "convert.hpp"

namespace trellis::python {

template <>
struct Convert<Site> {
  static nb::object to(Site site) {
    constexpr std::array factors{"initial", "unary", "pairwise", "final"};
    return record("Site", factors.at(static_cast<std::size_t>(site.factor)), site.step, site.from,
                  site.to);
  }
};

inline Site site_in_states(const Stages& stages, Site site) {
  return {site.factor, site.step, stages.state_of(site.from), stages.state_of(site.to)};
}

/// A Python object's five methods as a semiring. Everything here needs the GIL.
class PythonSemiring {
 public:
  struct Value {
    nb::object object;

    bool operator==(const Value& other) const {
      return nb::cast<bool>(helpers().attr("_equal")(object, other.object));
    }
  };

  /// Throws a TypeError that names any missing method. Its `lift` sees states, and not nodes.
  explicit PythonSemiring(nb::handle semiring, Stages stages = {})
      : stages_(std::move(stages)),
        takes_site_(nb::cast<bool>(helpers().attr("_takes_site")(semiring))),
        zero_(semiring.attr("zero")),
        one_(semiring.attr("one")),
        plus_(semiring.attr("plus")),
        times_(semiring.attr("times")),
        lift_(semiring.attr("lift")) {
    time_invariant = !takes_site_ || declares(semiring, "time_invariant");
  }

  static bool declares(nb::handle semiring, const char* property) {
    return bool{nb::bool_(nb::getattr(semiring, property, nb::none()))};
  }

  Value zero() const { return {zero_()}; }
  Value one() const { return {one_()}; }
  Value plus(Value a, const Value& b) const { return {plus_(std::move(a.object), b.object)}; }
  Value times(const Value& a, const Value& b) const { return {times_(a.object, b.object)}; }
  Value lift(double log_weight, Site site) const {
    poll_interrupts();  // Methods that are built-in functions never look for signals.
    return {takes_site_ ? lift_(log_weight, to_python(site_in_states(stages_, site)))
                        : lift_(log_weight)};
  }

  bool takes_site() const { return takes_site_; }

  /// These only let traceback and the kit's checks compile; their callers ask the object.
  static constexpr bool selective = true;
  static constexpr bool commutative = true;
  static constexpr bool strictly_monotone = true;
  bool time_invariant;

 private:
  static nb::module_ helpers() { return nb::module_::import_("trellis.semirings"); }

  Stages stages_;
  bool takes_site_;
  nb::object zero_;
  nb::object one_;
  nb::object plus_;
  nb::object times_;
  nb::object lift_;
};
static_assert(Semiring<PythonSemiring> && !Rescalable<PythonSemiring>);

template <>
struct Convert<PythonSemiring::Value> {
  static nb::object to(PythonSemiring::Value value) { return std::move(value.object); }
};

/// A list of rows.
template <>
struct Convert<Table<PythonSemiring::Value>> {
  static nb::object to(const Table<PythonSemiring::Value>& table) {
    nb::list rows;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      rows.append(to_python(std::vector(table.row(row).begin(), table.row(row).end())));
    }
    return rows;
  }
};

}  // namespace trellis::python
