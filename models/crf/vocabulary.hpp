#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trellis {

/// Distinct names, numbered from zero in the order in which they were added.
class Vocabulary {
 public:
  using Id = std::uint32_t;

  std::size_t size() const { return names_.size(); }
  const std::vector<std::string>& names() const { return names_; }

  std::optional<Id> find(std::string_view name) const;
  /// The number of a name, which may be there already.
  Id add(std::string_view name);

 private:
  static constexpr Id vacant = UINT32_MAX;

  /// A flat table, as looking up names is much of the time that tagging takes.
  struct Slot {
    std::uint32_t hash = 0;
    Id id = vacant;
  };

  /// The slot that holds the name, or else the vacant one where it belongs.
  std::size_t locate(std::string_view name, std::uint32_t hash) const;
  void grow();

  std::vector<std::string> names_;
  std::vector<Slot> slots_ = std::vector<Slot>(256);
};

}  // namespace trellis
