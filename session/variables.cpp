#include "ricci/variables.hpp"

#include <algorithm>

#include "session/tensor/handle.hpp"

namespace ricci {

Input::Input(const Tensor& tensor) : tensor_(core::data_of(tensor)) {}

Vars& Vars::set(std::string name, Input value) {
  entries_.insert_or_assign(std::move(name), std::move(value));
  return *this;
}

std::optional<Input> Vars::find(std::string_view name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<std::string> Vars::names() const {
  std::vector<std::string> keys;
  std::ranges::transform(entries_, std::back_inserter(keys), [](const auto& entry) { return entry.first; });
  return keys;
}

}  // namespace ricci
