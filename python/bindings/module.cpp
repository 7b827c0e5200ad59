// The module, its errors and interrupts, and the conversions that are not templates.
#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#include <fmt/ranges.h>
#include <numpy/arrayobject.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <system_error>
#include <thread>
#include <trellis/isa.hpp>
#include <trellis/models/parameters.hpp>
#include <trellis/threads.hpp>

#include "suppliers.hpp"

namespace trellis::python {
namespace {

Imported modules;
unsigned long main_thread = 0;

/// What a signal handler raised waits in the main thread's state while this unwinds the work.
struct Interrupted {};
std::atomic<const void*> interrupted_work;

nb::handle import_for_good(const char* name) { return nb::module_::import_(name).release(); }

int type_number(char type) {
  return type == 'd' ? NPY_DOUBLE : type == 'f' ? NPY_FLOAT : type == 'i' ? NPY_INT32 : NPY_INT64;
}

/// A plain numeric array of one or two dimensions, as doubles, without a call into Python.
std::optional<Array<>> quick_doubles(nb::handle object) {
  if (!PyArray_CheckExact(object.ptr())) return std::nullopt;
  auto* const array = reinterpret_cast<PyArrayObject*>(object.ptr());
  const bool numeric = PyArray_ISINTEGER(array) || PyArray_ISFLOAT(array);
  if (!numeric || PyArray_NDIM(array) == 0 || PyArray_NDIM(array) > 2) return std::nullopt;
  if (auto same = Array<>::view(object)) return same;
  const auto converted = nb::steal(PyArray_FromArray(array, PyArray_DescrFromType(NPY_DOUBLE),
                                                     NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST));
  if (!converted.is_valid()) throw nb::python_error();
  return Array<>(converted);
}

void raise(nb::handle error) { PyErr_SetObject(error.type().ptr(), error.ptr()); }

/// A message may quote bytes of a file that are not UTF-8.
nb::object message_of(const std::exception& error) {
  return nb::bytes(error.what()).attr("decode")("utf-8", "replace");
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Interrupted&) {
    if (PyErr_Occurred() == nullptr) PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const ImpossibleSequence& error) {
    raise(modules.results.attr("ImpossibleSequence")(message_of(error), error.step()));
  } catch (const InvalidInput& error) {
    raise(modules.results.attr("InvalidInput")(message_of(error)));
  } catch (const std::system_error& error) {
    raise(nb::handle(PyExc_OSError)(error.code().value(), message_of(error)));
  }
}

}  // namespace

const Imported& imported() { return modules; }

void poll_interrupts(const void* work) {
  using Clock = std::chrono::steady_clock;
  static Clock::time_point next;
  if (work != nullptr && work == interrupted_work) throw Interrupted{};
  // Blocks of factors come so fast that reading the clock for each would show.
  thread_local unsigned blocks = 0;
  if (work != nullptr && ++blocks % 8 != 0) return;
  if (PyThread_get_thread_ident() != main_thread || Clock::now() < next) return;
  const nb::gil_scoped_acquire gil;
  next = Clock::now() + std::chrono::milliseconds(100);
  if (PyErr_Occurred() == nullptr && PyErr_CheckSignals() == 0) return;
  interrupted_work = work;
  throw Interrupted{};
}

void resume(PyThreadState* state) noexcept {
  if (PyThread_get_thread_ident() == main_thread) interrupted_work = nullptr;
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // Before 3.14, Python ends such a thread by unwinding it, which would abort the process.
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

std::optional<AnyArray> AnyArray::view(nb::handle object, char type) {
  // Subclasses are left out, as a masked array's numbers are not all observations.
  if (!PyArray_CheckExact(object.ptr())) return std::nullopt;
  auto* const array = reinterpret_cast<PyArrayObject*>(object.ptr());
  const bool plain = PyArray_ISCARRAY_RO(array);
  if (!plain || !PyArray_EquivTypenums(PyArray_TYPE(array), type_number(type))) {
    return std::nullopt;
  }
  AnyArray found;
  found.data_.reset(PyArray_DATA(array), [held = object.inc_ref()](const void* /*data*/) {
    const nb::gil_scoped_acquire gil;
    held.dec_ref();
  });
  found.size_ = PyArray_SIZE(array);
  found.shape_.assign(PyArray_DIMS(array), PyArray_DIMS(array) + PyArray_NDIM(array));
  return found;
}

std::string AnyArray::shape_text() const {
  if (ndim() == 0) return "a number";
  return fmt::format("{}{}", fmt::join(shape_, " by "), ndim() == 1 ? " long" : "");
}

nb::object make_array(void* data, char type, std::initializer_list<std::size_t> shape,
                      nb::handle owner) {
  std::array<npy_intp, 4> sizes{};
  std::ranges::copy(shape, sizes.begin());
  const auto axes = static_cast<int>(shape.size());
  auto array = nb::steal(PyArray_SimpleNewFromData(axes, sizes.data(), type_number(type), data));
  if (!array.is_valid() || PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array.ptr()),
                                                 owner.inc_ref().ptr()) != 0) {
    throw nb::python_error();
  }
  return array;
}

static nb::object make_path(Path& path, nb::handle owner) {
  static const nb::handle states = PyUnicode_InternFromString("states");
  static const nb::handle log_probability = PyUnicode_InternFromString("log_probability");
  // Calling the class would take longer than finding a short path.
  auto* const kind = reinterpret_cast<PyTypeObject*>(modules.path.ptr());
  auto made = nb::steal(PyType_GenericAlloc(kind, 0));
  if (!made.is_valid()) throw nb::python_error();
  nb::setattr(made, states,
              make_array(path.states.data(), type_code<State>, {path.states.size()}, owner));
  nb::setattr(made, log_probability, nb::float_(path.log_probability));
  return made;
}

nb::object Convert<std::vector<Path>>::to(std::vector<Path> paths) {
  const std::span<Path> all = paths;
  const nb::capsule owner = owner_of(std::move(paths));
  nb::list list;
  for (Path& path : all) list.append(make_path(path, owner));
  return list;
}

Array<> read_array(nb::handle object, const std::string& name) {
  if (auto array = Array<>::view(object)) return std::move(*array);
  return Array<>(modules.arrays.attr("floats")(object, name));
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
    const nb::object both = modules.arrays.attr("observations")(data, lengths, columns, model);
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

std::optional<std::vector<std::size_t>> Input::lengths() const {
  if (!batch) return std::nullopt;
  std::vector<std::size_t> each;
  for (const StepRange steps : batch->sequences()) each.push_back(steps.length());
  return each;
}

void Input::for_each_sequence(const std::function<void(std::size_t, StepRange)>& visit) const {
  for (std::size_t index = 0; index < batch->size(); ++index) {
    try {
      visit(index, batch->sequences()[index]);
    } catch (const ImpossibleSequence&) {
      continue;
    } catch (const InvalidInput& error) {
      throw InvalidInput("sequence {}: {}", index, error.what());
    }
  }
}

}  // namespace trellis::python

NB_MODULE(_core, module) {
  using namespace trellis;
  using namespace trellis::python;
  nb::set_leak_warnings(false);
  if (_import_array() != 0) throw nb::python_error();
  const nb::handle results = import_for_good("trellis.results");
  modules = {import_for_good("trellis._arrays"), results, results.attr("Path")};
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  nb::register_exception_translator(translate);

  module.attr("__version__") = TRELLIS_VERSION;
  module.def(
      "set_threads", [](nb::handle n) { set_threads(read_whole(n, "n")); }, nb::arg("n"),
      "Limits the threads that Trellis uses; 0 means one for each core. No result depends "
      "on it.");
  module.def(
      "instruction_set", [] { return isa_name(dispatched_isa()); },
      "The vectors in use on this CPU: 'avx512', 'avx2' or 'baseline'.");

  Suppliers suppliers{
      {module, "Chain",
       "Log-weights over one state for each step, of one sequence or of several end to end."},
      {module, "Model", "A model that turns data into a chain, and so answers every query."}};
  bind_chains(module, suppliers);
  bind_queries(module, suppliers);
  bind_semirings(module, suppliers);
  bind_streams(module);
  bind_hmm(module);
  bind_crf(module);
  bind_padded(module);
}
