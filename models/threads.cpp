#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <trellis/threads.hpp>
#include <vector>

namespace trellis {

void set_threads(std::size_t count) {
  static std::mutex mutex;
  static std::optional<tbb::global_control> limit;
  const std::scoped_lock lock(mutex);
  limit.reset();
  constexpr std::size_t most = 4096;  // oneTBB sets memory aside for each thread that it may use.
  if (count > 0) limit.emplace(tbb::global_control::max_allowed_parallelism, std::min(count, most));
}

void detail::in_parallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) {
    task(0);
    return;
  }
  std::vector<std::exception_ptr> errors(count);
  std::atomic<std::size_t> failed = count;
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
    if (index > failed) return;  // An earlier task's error is already bound to be passed on.
    try {
      task(index);
    } catch (...) {
      errors[index] = std::current_exception();
      failed = std::min(index, failed.load());
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace trellis
