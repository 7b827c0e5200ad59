#include "convert.hpp"

#include <span>
#include <trellis/models/parameters.hpp>

namespace trellis::python {
namespace {

nb::object make_path(Path& path, nb::handle owner) {
  static const nb::handle states = PyUnicode_InternFromString("states");
  static const nb::handle log_probability = PyUnicode_InternFromString("log_probability");
  // Calling the class would take longer than finding a short path.
  auto* const kind = reinterpret_cast<PyTypeObject*>(imported().path.ptr());
  auto made = nb::steal(PyType_GenericAlloc(kind, 0));
  if (!made.is_valid()) throw nb::python_error();
  nb::setattr(made, states,
              make_array(path.states.data(), type_code<State>, {path.states.size()}, owner));
  nb::setattr(made, log_probability, nb::float_(path.log_probability));
  return made;
}

}  // namespace

nb::object Convert<std::vector<Path>>::to(std::vector<Path> paths) {
  const std::span<Path> all = paths;
  const nb::capsule owner = owner_of(std::move(paths));
  nb::list list;
  for (Path& path : all) list.append(make_path(path, owner));
  return list;
}

Array<> read_array(nb::handle object, const std::string& name) {
  if (auto array = Array<>::view(object)) return std::move(*array);
  return Array<>(imported().arrays.attr("floats")(object, name));
}

Array<> read_array(nb::handle object, const std::string& name, std::size_t dimensions) {
  Array<> array = read_array(object, name);
  if (array.ndim() != dimensions) {
    throw InvalidInput("{} has {} dimensions; it must have {}", name, array.ndim(), dimensions);
  }
  return array;
}

Observations read_observations(nb::handle data, nb::handle lengths,
                               std::optional<std::size_t> columns, nb::handle model) {
  Observations read;
  auto split = nb::borrow(lengths);
  if (auto doubles = quick_doubles(data)) {
    read.array = std::move(*doubles);
  } else {
    const nb::object both = imported().arrays.attr("observations")(data, lengths, columns, model);
    read.array = Array<>(nb::object(both[0]));
    split = both[1];
  }
  if (!split.is_none()) read.lengths = from_python<std::vector<std::size_t>>(split, "lengths");
  return read;
}

Series Observations::series() const {
  const std::size_t columns = array.ndim() == 1 ? 1 : array.shape(1);
  return {array.data(), array.shape(0), columns, columns};
}

Sequences Observations::sequences() const {
  return lengths ? Sequences(series(), *lengths) : Sequences(series());
}

std::size_t whole_number(double number, const std::string& name, double most) {
  if (detail::is_whole_up_to(number, most)) return static_cast<std::size_t>(number);
  throw InvalidInput("{} holds {}; it must hold whole numbers from 0 to {:.0f}", name, number,
                     most);
}

std::uint64_t read_whole(nb::handle object, const std::string& name, std::uint64_t most) {
  std::uint64_t value = 0;
  if (nb::try_cast(object, value) && value <= most) return value;
  if (PyIndex_Check(object.ptr()) == 0) refuse_type(object, name, "a whole number, 0 or more");
  throw InvalidInput("{} is {}; it must be a whole number from 0 to {}", name,
                     nb::str(object).c_str(), most);
}

void refuse_type(nb::handle object, const std::string& name, const char* wanted) {
  const nb::object shown = nb::module_::import_("reprlib").attr("repr")(object);
  throw nb::type_error(
      fmt::format("{} is {}; it must be {}", name, nb::cast<std::string>(shown), wanted).c_str());
}

nb::object Convert<std::vector<std::optional<double>>>::to(
    const std::vector<std::optional<double>>& values) {
  std::vector<double> numbers;
  numbers.reserve(values.size());
  for (const auto& value : values) numbers.push_back(value.value_or(missing));
  return to_python(std::move(numbers));
}

nb::object Convert<std::vector<Table<double>>>::to(const std::vector<Table<double>>& tables) {
  std::size_t rows = 0;
  std::size_t columns = 0;
  for (const auto& table : tables) {
    rows = std::max(rows, table.rows());
    columns = std::max(columns, table.columns());
  }
  Table<double> stacked(tables.size() * rows, columns);
  for (std::size_t index = 0; index < tables.size(); ++index) {
    for (std::size_t row = 0; row < tables[index].rows(); ++row) {
      std::ranges::copy(tables[index].row(row), stacked.row((index * rows) + row).begin());
    }
  }
  return to_python(std::move(stacked)).attr("reshape")(tables.size(), rows, columns);
}

std::vector<Table<double>> Convert<std::vector<Table<double>>>::from(nb::handle object,
                                                                     const std::string& name) {
  const Array<> array = read_array(object, name, 3);
  std::vector<Table<double>> tables(array.shape(0), {array.shape(1), array.shape(2)});
  const double* next = array.data();
  for (auto& table : tables) {
    next = std::ranges::copy_n(next, std::ssize(table.entries()), table.entries().begin()).in;
  }
  return tables;
}

std::vector<std::optional<State>> Convert<std::vector<std::optional<State>>>::from(
    nb::handle object, const std::string& name) {
  const Observations read = read_observations(object, nb::none(), 1);
  if (read.series().columns() != 1)
    throw InvalidInput("{} must have one state for each step", name);
  std::vector<std::optional<State>> states(read.array.size());
  for (std::size_t step = 0; step < states.size(); ++step) {
    const double number = read.array.data()[step];
    if (!is_missing(number) && number != -1) states[step] = whole_number(number, name, state_limit);
  }
  return states;
}

std::vector<State> read_states(nb::handle object, const std::string& name) {
  std::vector<State> states;
  for (const auto state : from_python<std::vector<std::optional<State>>>(object, name)) {
    if (!state) throw InvalidInput("{} has no state at step {}", name, states.size());
    states.push_back(*state);
  }
  return states;
}

}  // namespace trellis::python
