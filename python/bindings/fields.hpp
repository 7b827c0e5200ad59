#pragma once

#include <fmt/ranges.h>

#include <boost/hana/accessors.hpp>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/for_each.hpp>
#include <trellis/models/parameters.hpp>

#include "convert.hpp"

// Conversions of the structs that Boost.Hana can list, as dicts, and of enumerations, as names.
namespace trellis::python {

/// Specialised as an array of the names of the enumerators, in order.
template <class Enumeration>
inline constexpr auto names_of = nullptr;

template <class Enumeration>
  requires std::is_enum_v<Enumeration>
struct Convert<Enumeration> {
  static constexpr auto names = names_of<Enumeration>;

  static nb::object to(Enumeration value) { return nb::str(names.at(static_cast<int>(value))); }
  static Enumeration from(nb::handle object, const std::string& name) {
    const auto given = from_python<std::string>(object, name);
    const auto found = std::find(names.begin(), names.end(), given);
    if (found != names.end()) return static_cast<Enumeration>(found - names.begin());
    throw InvalidInput("{} is {}; it must be one of {}", name, detail::in_quotes(given),
                       fmt::join(names, ", "));
  }
};

/// A member that is absent from the dict, or None, keeps its default.
template <class Struct>
  requires boost::hana::Struct<Struct>::value
struct Convert<Struct> {
  static nb::object to(Struct value) {
    nb::dict fields;
    for_each_field(
        value, [&](const char* key, auto& field) { fields[key] = to_python(std::move(field)); });
    return fields;
  }

  static Struct from(nb::handle object, const std::string& name) {
    if (!nb::isinstance<nb::dict>(object)) refuse_type(object, name, "a dict");
    const nb::object left = object.attr("copy")();
    Struct value{};
    for_each_field(value, [&]<class Field>(const char* key, Field& field) {
      const nb::object given = left.attr("pop")(key, nb::none());
      if (!given.is_none()) field = from_python<Field>(given, key);
    });
    if (nb::len(left) > 0) refuse_type(*left.begin(), "an option", "one that the call takes");
    return value;
  }

 private:
  template <class Visit>
  static void for_each_field(Struct& value, Visit visit) {
    namespace hana = boost::hana;
    hana::for_each(hana::accessors<Struct>(), [&](auto member) {
      visit(hana::first(member).c_str(), hana::second(member)(value));
    });
  }
};

}  // namespace trellis::python
