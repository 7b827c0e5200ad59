#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <string_view>
#include <trellis/errors.hpp>
#include <trellis/isa.hpp>

namespace trellis {
namespace {

Isa widest_supported() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Isa::baseline;
  const bool avx512 = __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  return avx512 ? Isa::avx512 : Isa::avx2;
#else
  return Isa::baseline;
#endif
}

Isa widest_allowed() {
  const char* const name = std::getenv("TRELLIS_ISA");
  if (name == nullptr || *name == '\0') return Isa::avx512;
  for (const Isa isa : {Isa::baseline, Isa::avx2, Isa::avx512}) {
    if (isa_name(isa) == name) return isa;
  }
  throw InvalidInput("TRELLIS_ISA is \"{}\"; it must be baseline, avx2 or avx512", name);
}

}  // namespace

Isa dispatched_isa() {
  static const Isa isa = std::min(widest_supported(), widest_allowed());
  return isa;
}

std::string_view isa_name(Isa isa) {
  constexpr std::array names{"scalar", "baseline", "avx2", "avx512", "dispatched"};
  return names.at(static_cast<std::size_t>(isa));
}

}  // namespace trellis
