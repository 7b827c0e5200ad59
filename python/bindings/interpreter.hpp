#pragma once

#include <nanobind/nanobind.h>

namespace trellis::python {

namespace nb = nanobind;

/// What the bindings use of the package. These live as long as the process.
struct Imported {
  nb::handle arrays;   ///< trellis._arrays
  nb::handle results;  ///< trellis.results
  nb::handle path;     ///< Its class Path
};
const Imported& imported();

/// On the main thread, a few times a second, runs Python's signal handlers, and throws if they
/// raise. Other threads that poll for the same `work` then throw too. The GIL need not be held.
void poll_interrupts(const void* work = nullptr);

/// Takes the GIL back, or never returns if the interpreter has exited under a daemon thread.
void resume(PyThreadState* state) noexcept;

/// Calls `work`, which must not touch Python objects, while other threads run.
template <class Work>
auto without_gil(Work work) {
  const struct Released {
    PyThreadState* state = PyEval_SaveThread();
    ~Released() { resume(state); }
  } released;
  return work();
}

/// Marks an object as in use for a scope. Throws if another thread, or a callback, is using it.
class Exclusive {
 public:
  explicit Exclusive(bool& busy) : busy_(busy) {
    if (busy_) throw nb::value_error("this object is in use by a call that has not returned");
    busy_ = true;
  }
  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;
  ~Exclusive() { busy_ = false; }

 private:
  bool& busy_;
};

}  // namespace trellis::python
