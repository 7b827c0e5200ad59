#include <functional>
#include <trellis/errors.hpp>
#include <trellis/models/crf/vocabulary.hpp>
#include <utility>

namespace trellis {
namespace {

std::uint32_t hash_of(std::string_view name) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
}

}  // namespace

std::size_t Vocabulary::locate(std::string_view name, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t index = hash & mask;; index = (index + 1) & mask) {
    const Slot slot = slots_[index];
    if (slot.id == vacant || (slot.hash == hash && names_[slot.id] == name)) return index;
  }
}

std::optional<Vocabulary::Id> Vocabulary::find(std::string_view name) const {
  const Id id = slots_[locate(name, hash_of(name))].id;
  return id == vacant ? std::nullopt : std::optional(id);
}

Vocabulary::Id Vocabulary::add(std::string_view name) {
  const std::uint32_t hash = hash_of(name);
  Slot& slot = slots_[locate(name, hash)];
  if (slot.id != vacant) return slot.id;
  if (size() == vacant) throw InvalidInput("there are more than {} distinct names", vacant);
  const auto id = static_cast<Id>(size());
  names_.emplace_back(name);
  slot = {hash, id};
  if (2 * size() > slots_.size()) grow();
  return id;
}

void Vocabulary::grow() {
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.id != vacant) slots_[locate(names_[slot.id], slot.hash)] = slot;
  }
}

}  // namespace trellis
