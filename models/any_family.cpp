#include <trellis/errors.hpp>
#include <trellis/models/any_family.hpp>

namespace trellis::detail {

void AnyFamily::lacks(std::string_view member, std::string_view purpose) const {
  throw InvalidInput("the {} family has no `{}`, which {} needs", name(), member, purpose);
}

}  // namespace trellis::detail
