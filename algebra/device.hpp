#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ricci::core {

/// Names where a tensor lives, and so which algebra computes with it.
struct Device {
  enum class Kind : std::uint8_t { cpu, cuda };

  Kind kind = Kind::cpu;
  std::uint8_t index = 0;

  /// Reads `cpu`, `cuda` or `cuda:N`, in any letter case.
  static Device parse(std::string_view text);

  [[nodiscard]] std::string name() const;
  bool operator==(const Device&) const = default;
};

}  // namespace ricci::core
