#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/text.hpp>
#include <trellis/models/limits.hpp>
#include <trellis/models/npy_file.hpp>

namespace trellis {
namespace {

using detail::take_until;
using detail::trimmed;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view zip_magic = "PK\x03\x04";
constexpr std::size_t most_dimensions = 3;

/// The text of a Python dictionary, as in {'descr': '<f8', 'fortran_order': False, 'shape': (3,)}.
class Header {
 public:
  /// Removes the header from the start of the bytes.
  explicit Header(std::string_view& bytes) {
    if (bytes.starts_with(zip_magic)) {
      throw InvalidInput("this is a zip archive, such as an .npz; save each array with numpy.save");
    }
    if (!bytes.starts_with(magic)) {
      throw InvalidInput("this is not a NumPy array; log-potentials go in as .npy files");
    }
    bytes.remove_prefix(magic.size());
    const int version = static_cast<unsigned char>(take(bytes, 2)[0]);
    if (version < 1 || version > 3) {
      throw InvalidInput("it has version {} of the .npy format; Trellis reads 1 to 3", version);
    }
    const std::string_view digits = take(bytes, version == 1 ? 2 : 4);
    std::size_t length = 0;
    for (std::size_t at = digits.size(); at-- > 0;) {
      length = (length * 256) + static_cast<unsigned char>(digits[at]);
    }
    text_ = take(bytes, length);
  }

  /// Such as "<f8".
  std::string_view type() const {
    std::string_view rest = after("descr");
    if (rest.starts_with('[')) throw InvalidInput("it holds records; save float32 or float64");
    if (rest.empty()) damaged();
    const char quote = rest.front();
    rest.remove_prefix(1);
    const std::string_view type = take_until(rest, quote);
    if (!std::ranges::all_of(type, [](char c) { return c > ' ' && c <= '~'; })) damaged();
    return type;
  }

  bool is_column_major() const {
    const std::string_view rest = after("fortran_order");
    if (!rest.starts_with("True") && !rest.starts_with("False")) damaged();
    return rest.starts_with("True");
  }

  std::vector<std::size_t> shape() const {
    std::string_view rest = after("shape");
    if (!rest.starts_with('(') || rest.find(')') == rest.npos) damaged();
    std::vector<std::size_t> shape;
    for (rest = rest.substr(1, rest.find(')') - 1); !trimmed(rest).empty();) {
      const std::string_view size = trimmed(take_until(rest, ','));
      const auto result =
          std::from_chars(size.data(), size.data() + size.size(), shape.emplace_back());
      if (result.ec != std::errc{} || result.ptr != size.data() + size.size()) damaged();
    }
    return shape;
  }

 private:
  [[noreturn]] static void damaged() { throw InvalidInput("its .npy header is damaged"); }

  static std::string_view take(std::string_view& bytes, std::size_t count) {
    if (bytes.size() < count) damaged();
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  }

  std::string_view after(std::string_view key) const {
    const std::size_t colon = text_.find(':', text_.find(key));
    if (colon == text_.npos) damaged();
    return trimmed(text_.substr(colon + 1));
  }

  std::string_view text_;
};

/// What NumPy calls a type such as "<i8".
std::string type_name(std::string_view type) {
  if (type == "|O") return "Python objects";
  if (type == "|b1") return "bool";
  for (const std::string_view kind : {"int", "uint", "float", "complex"}) {
    if (type.size() < 3 || type[1] != kind[0]) continue;
    if (const auto size = detail::parse_number(type.substr(2))) {
      return fmt::format("{}{}", kind, 8 * *size);
    }
  }
  return detail::excerpt(type);
}

template <std::floating_point Real>
void convert(const char* bytes, std::endian order, bool is_column_major,
             std::vector<std::size_t> shape, double* out) {
  shape.insert(shape.begin(), most_dimensions - shape.size(), 1);
  const auto stride = is_column_major
                          ? std::array<std::size_t, 3>{1, shape[0], shape[0] * shape[1]}
                          : std::array<std::size_t, 3>{shape[1] * shape[2], shape[2], 1};
  std::array<char, sizeof(Real)> entry;
  for (std::size_t i = 0; i < shape[0]; ++i) {
    for (std::size_t j = 0; j < shape[1]; ++j) {
      for (std::size_t k = 0; k < shape[2]; ++k) {
        const std::size_t index = (i * stride[0]) + (j * stride[1]) + (k * stride[2]);
        std::memcpy(entry.data(), bytes + (index * sizeof(Real)), sizeof(Real));
        if (order != std::endian::native) std::ranges::reverse(entry);
        *out++ = std::bit_cast<Real>(entry);
      }
    }
  }
}

}  // namespace

NpyArray::NpyArray(std::string_view bytes, std::string source) : source_(std::move(source)) {
  try {
    const Header header(bytes);
    const std::string_view type = header.type();
    if (type != "<f4" && type != "<f8" && type != ">f4" && type != ">f8") {
      throw InvalidInput("it holds {}; save float32 or float64", type_name(type));
    }
    shape_ = header.shape();
    if (shape_.size() > most_dimensions) {
      throw InvalidInput("it has {} dimensions; the most is {}", shape_.size(), most_dimensions);
    }
    const std::size_t width = type.ends_with('4') ? sizeof(float) : sizeof(double);
    auto needed = static_cast<double>(width);  // exact for any size that a file can have
    for (const std::size_t size : shape_) needed *= static_cast<double>(size);
    if (needed != static_cast<double>(bytes.size())) {
      throw InvalidInput("an array of {} needs {} bytes, but the file has {}; {}", shape_text(),
                         needed, bytes.size(),
                         needed > static_cast<double>(bytes.size()) ? "it is cut short"
                                                                    : "save one array in a file");
    }
    const bool is_column_major = header.is_column_major();
    if (bytes.empty()) return;
    require_memory(needed + bytes_of<double>(bytes.size() / width), "reading it");
    entries_ = Table<double>::for_overwrite(bytes.size() / width, 1);
    (width == sizeof(float)
         ? convert<float>
         : convert<double>)(bytes.data(), type[0] == '<' ? std::endian::little : std::endian::big,
                            is_column_major, shape_, entries_.entries().data());
  } catch (const InvalidInput& error) {
    throw InvalidInput("{}: {}", source_, error.what());
  }
}

bool NpyArray::is_from_numpy(std::string_view bytes) {
  return bytes.starts_with(magic) || bytes.starts_with(zip_magic);
}

std::string NpyArray::shape_text() const {
  if (shape_.empty()) return "one number";
  return fmt::format("{}{}", fmt::join(shape_, " by "), shape_.size() == 1 ? " numbers" : "");
}

std::string NpyArray::index_text(std::size_t entry) const {
  std::vector<std::size_t> index(shape_.size());
  for (std::size_t axis = shape_.size(); axis-- > 0; entry /= shape_[axis]) {
    index[axis] = entry % shape_[axis];
  }
  return fmt::format("[{}]", fmt::join(index, ", "));
}

NpyArray load_npy(const std::filesystem::path& path) {
  return {detail::read_text(path), detail::source_name(path)};
}

}  // namespace trellis
