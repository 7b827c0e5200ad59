#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "interpreter.hpp"

// NumPy arrays by its C interface, as nanobind's general route would double the cost of a short
// call.
namespace trellis::python {

/// Must be called before anything else here.
void import_numpy();

/// NumPy's letter for a type. Unsigned integers are shown as signed, so that states subtract.
template <class Number>
inline constexpr char type_code = std::floating_point<Number> ? (sizeof(Number) == 4 ? 'f' : 'd')
                                                              : (sizeof(Number) == 4 ? 'i' : 'l');

/// Keeps an array alive, and may be copied and dropped without the GIL.
class AnyArray {
 public:
  AnyArray() = default;

  /// Nothing unless the object is a plain, aligned, row-major array of that type.
  static std::optional<AnyArray> view(nb::handle object, char type);

  std::size_t size() const { return size_; }
  std::size_t ndim() const { return shape_.size(); }
  std::size_t shape(std::size_t axis) const { return shape_[axis]; }

  /// Such as "3 by 2", for messages.
  std::string shape_text() const;

 protected:
  std::shared_ptr<const void> data_;

 private:
  std::size_t size_ = 0;
  std::vector<std::size_t> shape_;
};

template <class Number = double>
class Array : public AnyArray {
 public:
  Array() = default;

  /// Throws a TypeError if there is no such view.
  explicit Array(nb::handle object) : AnyArray(required(view(object))) {}

  static std::optional<Array> view(nb::handle object) {
    auto found = AnyArray::view(object, type_code<Number>);
    return found ? std::optional(Array(std::move(*found))) : std::nullopt;
  }

  const Number* data() const { return static_cast<const Number*>(data_.get()); }
  std::span<const Number> entries() const { return {data(), size()}; }

 private:
  explicit Array(AnyArray array) : AnyArray(std::move(array)) {}

  static Array required(std::optional<Array> found) {
    if (!found) throw nb::type_error("expected a row-major NumPy array of another type");
    return std::move(*found);
  }
};

/// A plain numeric array of one or two dimensions, as doubles, without a call into Python.
std::optional<Array<>> quick_doubles(nb::handle object);

/// An array over `data`, which keeps `owner` alive.
nb::object make_array(void* data, char type, std::initializer_list<std::size_t> shape,
                      nb::handle owner);

/// A Python object that owns `storage`, whose contents stay where they are.
template <class Storage>
nb::capsule owner_of(Storage storage) {
  auto owned = std::make_unique<Storage>(std::move(storage));
  nb::capsule owner(owned.get(), [](void* held) noexcept { delete static_cast<Storage*>(held); });
  std::ignore = owned.release();
  return owner;
}

/// An array over `data`, which `storage` owns.
template <class Storage, class Number>
nb::object array_owning(Storage storage, Number* data, std::initializer_list<std::size_t> shape) {
  return make_array(data, type_code<Number>, shape, owner_of(std::move(storage)));
}

}  // namespace trellis::python
