#include "ricci/detail/front_ends.hpp"

#include "algebra/budget.hpp"
#include "session/io/files.hpp"

namespace ricci::detail {

std::string_view name_of(Error::Kind kind) {
  using enum Error::Kind;
  switch (kind) {
    case syntax:
      return "syntax";
    case incomplete:
      return "incomplete";
    case name:
      return "name";
    case type:
      return "type";
    case shape:
      return "shape";
    case value:
      return "value";
    case file:
      return "file";
    case device:
      return "device";
    case limit:
      return "limit";
    case cancelled:
      return "cancelled";
  }
  return "unknown";
}

std::string bytes_text(std::size_t bytes) {
  return core::format_bytes(bytes);
}

void check_destination(const std::filesystem::path& path) {
  core::check_savable(path);
}

}  // namespace ricci::detail
