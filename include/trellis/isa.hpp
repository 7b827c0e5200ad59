#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

namespace trellis {

/// The instruction set that a computation runs on. Every query takes one as an optional first
/// template argument, as in `total<Isa::scalar>(semiring, chain)`.
enum class Isa : std::uint8_t {
  scalar,
  baseline,  ///< SSE2 on x86-64, NEON on ARM64.
  avx2,
  avx512,
  dispatched,  ///< The widest of this CPU, from the copies compiled into the library.
};

/// The widest instruction set that the compiler's flags allow in this file.
constexpr Isa native_isa =
#if defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512CD__)
    Isa::avx512;
#elif defined(__AVX2__) && defined(__FMA__)
    Isa::avx2;
#else
    Isa::baseline;
#endif

/// The default of the named queries: dispatched in a program that links the library.
#ifdef TRELLIS_DISPATCH
constexpr Isa fastest_isa = Isa::dispatched;
#else
constexpr Isa fastest_isa = native_isa;
#endif

/// What `Isa::dispatched` means on this CPU. The environment variable TRELLIS_ISA (`baseline`,
/// `avx2` or `avx512`) sets an upper bound. Defined in the library.
Isa dispatched_isa();

/// The name of the enumerator. Defined in the library.
std::string_view isa_name(Isa isa);

namespace detail {

/// A job holds the arguments of some vector code, which is its member `run<isa>()`.
template <class J>
concept Job = requires { typename J::Result; };

/// The library's copy of a job. models/dispatch/ lists the jobs that have one. It has no
/// constraint, as compilers disagree on how to name one to the linker.
template <Isa isa, class J>
typename J::Result run_compiled(const J& job);

template <Isa isa, Job J>
typename J::Result run(const J& job) {
  if constexpr (isa == Isa::dispatched) {
#ifdef __x86_64__
    if (dispatched_isa() == Isa::avx512) return run_compiled<Isa::avx512>(job);
    if (dispatched_isa() == Isa::avx2) return run_compiled<Isa::avx2>(job);
#endif
    return run_compiled<Isa::baseline>(job);
  } else {
    return job.template run<isa>();
  }
}

}  // namespace detail
}  // namespace trellis
