#include "array.hpp"

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numpy/arrayobject.h>

#include <algorithm>
#include <array>

namespace trellis::python {
namespace {

int type_number(char type) {
  return type == 'd' ? NPY_DOUBLE : type == 'f' ? NPY_FLOAT : type == 'i' ? NPY_INT32 : NPY_INT64;
}

}  // namespace

void import_numpy() {
  if (_import_array() != 0) throw nb::python_error();
}

std::optional<Array<>> quick_doubles(nb::handle object) {
  if (!PyArray_CheckExact(object.ptr())) return std::nullopt;
  auto* const array = reinterpret_cast<PyArrayObject*>(object.ptr());
  const bool numeric = PyArray_ISINTEGER(array) || PyArray_ISFLOAT(array);
  if (!numeric || PyArray_NDIM(array) == 0 || PyArray_NDIM(array) > 2) return std::nullopt;
  if (auto same = Array<>::view(object)) return same;
  const auto converted = nb::steal(PyArray_FromArray(array, PyArray_DescrFromType(NPY_DOUBLE),
                                                     NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST));
  if (!converted.is_valid()) throw nb::python_error();
  return Array<>(converted);
}

std::optional<AnyArray> AnyArray::view(nb::handle object, char type) {
  // Subclasses are left out, as a masked array's numbers are not all observations.
  if (!PyArray_CheckExact(object.ptr())) return std::nullopt;
  auto* const array = reinterpret_cast<PyArrayObject*>(object.ptr());
  const bool plain = PyArray_ISCARRAY_RO(array);
  if (!plain || !PyArray_EquivTypenums(PyArray_TYPE(array), type_number(type))) {
    return std::nullopt;
  }
  AnyArray found;
  found.data_.reset(PyArray_DATA(array), [held = object.inc_ref()](const void* /*data*/) {
    const nb::gil_scoped_acquire gil;
    held.dec_ref();
  });
  found.size_ = PyArray_SIZE(array);
  found.shape_.assign(PyArray_DIMS(array), PyArray_DIMS(array) + PyArray_NDIM(array));
  return found;
}

std::string AnyArray::shape_text() const {
  if (ndim() == 0) return "a number";
  return fmt::format("{}{}", fmt::join(shape_, " by "), ndim() == 1 ? " long" : "");
}

nb::object make_array(void* data, char type, std::initializer_list<std::size_t> shape,
                      nb::handle owner) {
  std::array<npy_intp, 4> sizes{};
  std::ranges::copy(shape, sizes.begin());
  const auto axes = static_cast<int>(shape.size());
  auto array = nb::steal(PyArray_SimpleNewFromData(axes, sizes.data(), type_number(type), data));
  if (!array.is_valid() || PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array.ptr()),
                                                 owner.inc_ref().ptr()) != 0) {
    throw nb::python_error();
  }
  return array;
}

}  // namespace trellis::python
