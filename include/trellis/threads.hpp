#pragma once

#include <cstddef>
#include <functional>

namespace trellis {

/// Limits the threads that the library uses; 0 means one for each core. Results never depend on it.
/// Defined in the library: a program that uses the headers alone runs on one thread.
void set_threads(std::size_t count);

namespace detail {

/// Calls task(0) to task(count - 1) in parallel. Of those that throw, the first is passed on.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& task);

/// The same, or one after another if `parallel` is false.
inline void for_each_task(std::size_t count, [[maybe_unused]] bool parallel,
                          const std::function<void(std::size_t)>& task) {
#ifdef TRELLIS_DISPATCH
  if (parallel) return in_parallel(count, task);
#endif
  for (std::size_t index = 0; index < count; ++index) task(index);
}

}  // namespace detail
}  // namespace trellis
