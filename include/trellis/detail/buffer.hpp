#pragma once

#include <boost/container/vector.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace trellis::detail {

/// Asks for huge pages behind large tables, which otherwise take as long to map as to compute.
template <class T>
struct TableAllocator {
  using value_type = T;

  TableAllocator() = default;
  template <class Other>
  TableAllocator(TableAllocator<Other> /*other*/) {}

  T* allocate(std::size_t count) {
    T* const entries = std::allocator<T>().allocate(count);
#ifdef __linux__
    constexpr std::size_t huge_page = std::size_t{1} << 21;
    void* first = entries;
    std::size_t bytes = count * sizeof(T);
    if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, first, bytes) != nullptr) {
      madvise(first, bytes - (bytes % huge_page), MADV_HUGEPAGE);
    }
#endif
    return entries;
  }

  void deallocate(T* entries, std::size_t count) { std::allocator<T>().deallocate(entries, count); }
  bool operator==(const TableAllocator&) const = default;
};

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
  buffer.resize(size, boost::container::default_init);
#pragma GCC diagnostic pop
}

/// Makes room for entries that are about to be overwritten. Cheap enough for every step.
template <class T>
[[gnu::always_inline]] inline void make_room(Buffer<T>& buffer, std::size_t size) {
  if (size != buffer.size()) [[unlikely]]
    resize_for_overwrite(buffer, size);
}

}  // namespace trellis::detail
