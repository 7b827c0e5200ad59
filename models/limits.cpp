#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <trellis/errors.hpp>
#include <trellis/models/limits.hpp>

namespace trellis {
namespace {

double usable_memory() {
  double bytes = bytes_of<char>(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0) continue;
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  // A container that goes past its share is killed without a word.
  if (double share = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> share) {
    bytes = std::min(bytes, share);
  }
  return bytes;
}

std::string size_of(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace

void require_memory(double bytes, std::string_view what) {
  constexpr double not_worth_asking = 1e7;
  if (bytes < not_worth_asking) return;
  const double usable = usable_memory();
  if (bytes <= usable) return;
  throw InvalidInput("{} would need {} of memory, and there is {}", what, size_of(bytes),
                     size_of(usable));
}

}  // namespace trellis
