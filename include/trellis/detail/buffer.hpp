#pragma once

#include <boost/container/vector.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace trellis::detail {

inline constexpr std::size_t cache_line = 64;

/// Starts tables on a cache line, so that registers do not straddle two, and asks for huge pages
/// behind large ones, which otherwise take as long to map as to compute.
template <class T>
struct TableAllocator {
  static_assert(alignof(T) <= cache_line);
  using value_type = T;

  TableAllocator() = default;
  template <class Other>
  TableAllocator(TableAllocator<Other> /*other*/) {}

  /// It aligns by hand, as glibc maps a large aligned block afresh on every call.
  T* allocate(std::size_t count) {
    if (count > (PTRDIFF_MAX - cache_line) / sizeof(T)) throw std::bad_array_new_length();
    auto* start = static_cast<unsigned char*>(::operator new((count * sizeof(T)) + cache_line));
    const std::size_t gap = cache_line - (reinterpret_cast<std::uintptr_t>(start) % cache_line);
    start += gap;
    start[-1] = static_cast<unsigned char>(gap);
#ifdef __linux__
    constexpr std::size_t huge_page = std::size_t{1} << 21;
    void* first = start;
    std::size_t bytes = count * sizeof(T);
    if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, first, bytes) != nullptr) {
      madvise(first, bytes - (bytes % huge_page), MADV_HUGEPAGE);
    }
#endif
    return reinterpret_cast<T*>(start);
  }

  void deallocate(T* entries, std::size_t /*count*/) {
    auto* const start = reinterpret_cast<unsigned char*>(entries);
    ::operator delete(start - start[-1]);
  }

  bool operator==(const TableAllocator&) const = default;
};

/// Asks for an entry that will soon be used, where the CPU would not guess it.
template <class T>
[[gnu::always_inline]] inline void prefetch(const T* entry) {
  __builtin_prefetch(entry, 0, 2);
}

/// A vector that is contiguous for bool too.
template <class T>
using Buffer = boost::container::vector<T, TableAllocator<T>>;

template <class T>
[[gnu::noinline]] void resize_for_overwrite(Buffer<T>& buffer, std::size_t size) {
  if (size > buffer.capacity()) buffer.clear();
  // GCC warns where Boost copies an unset entry, which is overwritten before it is read.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
  if constexpr (std::is_trivially_copyable_v<T>) {
    buffer.resize(size, boost::container::default_init);
  } else {
    buffer.resize(size);
  }
#pragma GCC diagnostic pop
}

/// Makes room for entries that are about to be overwritten. Cheap enough for every step.
template <class T>
[[gnu::always_inline]] inline void make_room(Buffer<T>& buffer, std::size_t size) {
  if (size != buffer.size()) [[unlikely]]
    resize_for_overwrite(buffer, size);
}

}  // namespace trellis::detail
