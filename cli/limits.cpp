#include "limits.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <trellis/errors.hpp>

namespace trellis::cli {

void require_memory(double bytes, std::string_view what) {
  double available = bytes_of<char>(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    available = std::min(available, static_cast<double>(limit.rlim_cur));
  }
  if (bytes <= available) return;
  throw InvalidInput("{} would need {:.1f} GB of memory, and there is {:.1f} GB", what, bytes / 1e9,
                     available / 1e9);
}

}  // namespace trellis::cli
