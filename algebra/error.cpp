#include "algebra/error.hpp"

namespace ricci {

void Error::set_position(Position position) {
  position_ = std::make_shared<const Position>(std::move(position));
}

void Error::set_diagnosis(Diagnosis diagnosis) {
  diagnosis_ = std::make_shared<const Diagnosis>(std::move(diagnosis));
}

void core::throw_error(ErrorKind kind, fmt::string_view format, fmt::format_args arguments) {
  throw Error(kind, fmt::vformat(format, arguments));
}

}  // namespace ricci
