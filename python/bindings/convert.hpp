#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <trellis/models/limits.hpp>
#include <trellis/models/series.hpp>
#include <trellis/path.hpp>
#include <trellis/semirings/counts.hpp>
#include <trellis/table.hpp>
#include <type_traits>
#include <utility>
#include <vector>

#include "array.hpp"
#include "interpreter.hpp"

// Between C++ values and Python objects. Results move into NumPy arrays without a copy.
namespace trellis::python {

/// Anything array-like, as row-major doubles: a view if it is that already. `name` is for messages.
Array<> read_array(nb::handle object, const std::string& name);
Array<> read_array(nb::handle object, const std::string& name, std::size_t dimensions);

/// Rows of numbers, which are one sequence unless there are lengths.
struct Observations {
  Array<> array;
  std::optional<std::vector<std::size_t>> lengths;

  Series series() const;
  Sequences sequences() const;
};

/// Reads data in any form that `trellis._arrays.observations` takes, with the same arguments.
Observations read_observations(nb::handle data, nb::handle lengths = nb::none(),
                               std::optional<std::size_t> columns = {},
                               nb::handle model = nb::none());

/// Throws InvalidInput unless it is a whole number from 0 to `most`.
std::size_t whole_number(double number, const std::string& name, double most);

/// An integer argument. Throws InvalidInput if it is negative or above `most`.
std::uint64_t read_whole(nb::handle object, const std::string& name,
                         std::uint64_t most = UINT64_MAX);

[[noreturn]] void refuse_type(nb::handle object, const std::string& name, const char* wanted);

/// Specialised with `to(value)`, `from(object, name)` or both.
template <class T>
struct Convert {
  static nb::object to(T value) { return nb::cast(std::move(value)); }
  static T from(nb::handle object, const std::string& name) {
    if constexpr (std::unsigned_integral<T> && !std::same_as<T, bool>) {
      return read_whole(object, name, std::numeric_limits<T>::max());
    } else {
      T value{};
      if (nb::try_cast(object, value)) return value;
      refuse_type(object, name,
                  std::same_as<T, bool>     ? "True or False"
                  : std::is_arithmetic_v<T> ? "a number"
                                            : "a string");
    }
  }
};

template <class T>
nb::object to_python(T&& value) {
  return Convert<std::remove_cvref_t<T>>::to(std::forward<T>(value));
}

template <class T>
T from_python(nb::handle object, const std::string& name) {
  return Convert<T>::from(object, name);
}

/// The entry of a dict, which messages call by its key.
template <class T>
T from_entry(const nb::dict& entries, const char* key) {
  return from_python<T>(nb::object(entries[key]), key);
}

/// Lets Ctrl-C through, and asks `report` whether to go on unless it is None.
template <class... Figures>
bool go_on(nb::handle report, const Figures&... figures) {
  poll_interrupts();
  if (report.is_none()) return true;
  const nb::gil_scoped_acquire gil;
  return nb::cast<bool>(report(to_python(figures)...));
}

/// An instance of a class in trellis.results.
template <class... Fields>
nb::object record(const char* type, Fields... fields) {
  return imported().results.attr(type)(to_python(std::move(fields))...);
}

template <>
struct Convert<nb::object> {
  static nb::object to(nb::object object) { return object; }
};

template <class T>
struct Convert<std::optional<T>> {
  static nb::object to(std::optional<T> value) {
    return value ? to_python(std::move(*value)) : nb::none();
  }
  static std::optional<T> from(nb::handle object, const std::string& name) {
    if (object.is_none()) return std::nullopt;
    return from_python<T>(object, name);
  }
};

template <class T>
struct Convert<std::vector<T>> {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): most kinds of entry are moved from.
  static nb::object to(std::vector<T> values) {
    if constexpr (std::is_arithmetic_v<T>) {
      T* const data = values.data();
      const std::size_t size = values.size();
      return array_owning(std::move(values), data, {size});
    } else {
      nb::list list;
      for (T& value : values) list.append(to_python(std::move(value)));
      return list;
    }
  }

  static std::vector<T> from(nb::handle object, const std::string& name) {
    std::vector<T> values;
    if constexpr (std::is_arithmetic_v<T>) {
      const Array<> array = read_array(object, name, 1);
      values.reserve(array.size());
      for (const double number : array.entries()) {
        constexpr double most = std::same_as<T, State> ? state_limit : 0x1p53;
        values.push_back(std::integral<T> ? whole_number(number, name, most) : number);
      }
    } else {
      if (!nb::isinstance<nb::iterable>(object)) refuse_type(object, name, "a list");
      for (const nb::handle item : object) {
        values.push_back(from_python<T>(item, name + "[" + std::to_string(values.size()) + "]"));
      }
    }
    return values;
  }
};

/// A number for each sequence, with NaN where there is none.
template <>
struct Convert<std::vector<std::optional<double>>> {
  static nb::object to(const std::vector<std::optional<double>>& values);
};

template <class T>
  requires std::is_arithmetic_v<T>
struct Convert<Table<T>> {
  static nb::object to(Table<T> table) {
    T* const data = table.entries().data();
    const std::initializer_list<std::size_t> shape{table.rows(), table.columns()};
    return array_owning(std::move(table), data, shape);
  }
  static Table<T> from(nb::handle object, const std::string& name) {
    const Array<> array = read_array(object, name, 2);
    Table<T> table(array.shape(0), array.shape(1));
    std::ranges::copy(array.entries(), table.entries().begin());
    return table;
  }
};

/// One array of three dimensions. Smaller tables are padded with zeros.
template <>
struct Convert<std::vector<Table<double>>> {
  static nb::object to(const std::vector<Table<double>>& tables);
  static std::vector<Table<double>> from(nb::handle object, const std::string& name);
};

/// The arrays of states share one owner.
template <>
struct Convert<std::vector<Path>> {
  static nb::object to(std::vector<Path> paths);
};

template <>
struct Convert<Path> {
  static nb::object to(Path path) {
    std::vector<Path> alone;
    alone.push_back(std::move(path));
    return to_python(std::move(alone))[0];
  }
};

template <>
struct Convert<RankedPath> {
  static nb::object to(RankedPath path) {
    return record("RankedPath", std::move(path.states), path.log_probability,
                  path.posterior_probability);
  }
};

template <>
struct Convert<ExpectedCounts> {
  static nb::object to(ExpectedCounts counts) {
    return record("ExpectedCounts", std::move(counts.initial), std::move(counts.transitions),
                  std::move(counts.occupancy));
  }
};

/// A state for each step, of one sequence or several. NaN, None and -1 stand for an unknown one.
template <>
struct Convert<std::vector<std::optional<State>>> {
  static std::vector<std::optional<State>> from(nb::handle object, const std::string& name);
};

/// The same, where none may be unknown.
std::vector<State> read_states(nb::handle object, const std::string& name);

}  // namespace trellis::python
