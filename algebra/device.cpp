#include "algebra/device.hpp"

#include <algorithm>
#include <charconv>

#include "algebra/error.hpp"

namespace ricci::core {

Device Device::parse(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  if (lower == "cpu") {
    return {};
  }
  Device device{Kind::cuda, 0};
  if (lower == "cuda") {
    return device;
  }
  constexpr std::string_view prefix = "cuda:";
  if (lower.starts_with(prefix)) {
    const char* end = lower.data() + lower.size();
    const auto [stop, failure] = std::from_chars(lower.data() + prefix.size(), end, device.index);
    if (failure == std::errc() && stop == end) {
      return device;
    }
  }
  fail(ErrorKind::value, "'{:.40}' is not a device: write cpu, cuda or cuda:N", text);
}

std::string Device::name() const {
  return kind == Kind::cpu ? "cpu" : fmt::format("cuda:{}", index);
}

}  // namespace ricci::core
