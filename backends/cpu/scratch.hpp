#pragma once

#include <cstddef>
#include <memory>

namespace ricci::core::cpu {

/// Equal buffers for one task's tiles, not initialised.
class Scratch {
 public:
  // The extra line keeps buffers from lying a multiple of 4 KiB apart, where loads wait on unrelated stores.
  Scratch(std::size_t buffers, std::size_t bytes_each)
      : lines_each_((bytes_each + sizeof(Line) - 1) / sizeof(Line) + 1),
        lines_(std::make_unique_for_overwrite<Line[]>(buffers * lines_each_)) {}  // NOLINT(*-c-arrays)

  std::byte* operator[](std::size_t buffer) const {
    return reinterpret_cast<std::byte*>(&lines_[buffer * lines_each_]);
  }

 private:
  struct alignas(64) Line {};

  std::size_t lines_each_;
  std::unique_ptr<Line[]> lines_;  // NOLINT(*-c-arrays)
};

}  // namespace ricci::core::cpu
