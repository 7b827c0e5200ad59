// The module, its errors and its interrupts.
#include <atomic>
#include <chrono>
#include <system_error>
#include <thread>
#include <trellis/isa.hpp>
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

}  // namespace trellis::python

NB_MODULE(_core, module) {
  using namespace trellis;
  using namespace trellis::python;
  nb::set_leak_warnings(false);
  import_numpy();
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
