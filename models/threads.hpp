#pragma once

#include <cstddef>
#include <functional>

namespace trellis {

/// Limits the threads that the library uses; 0 means one for each core. Results never depend on it.
void set_threads(std::size_t count);

namespace detail {

/// Calls task(0) to task(count - 1) in parallel. Of those that throw, the first is passed on.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace detail
}  // namespace trellis
