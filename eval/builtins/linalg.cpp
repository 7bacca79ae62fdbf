#include "eval/builtins/builtin.hpp"

namespace ricci::core {
namespace {

constexpr std::array<Builtin, 0> builtins{};

}  // namespace

std::span<const Builtin> linalg_builtins() {
  return builtins;
}

}  // namespace ricci::core
