#include "algebra/diagnosis.hpp"

#include <utility>

namespace ricci::core {

Diagnosis diagnosis_of(const Error& error) {
  return error.diagnosis() != nullptr ? *error.diagnosis() : Diagnosis();
}

void add_hint(Error& error, std::string hint) {
  Diagnosis diagnosis = diagnosis_of(error);
  if (!hint.empty() && diagnosis.hint.empty()) {
    diagnosis.hint = std::move(hint);
    error.set_diagnosis(std::move(diagnosis));
  }
}

void fail_with_hint(ErrorKind kind, const std::string& message, std::string hint) {
  Error error(kind, message);
  add_hint(error, std::move(hint));
  throw Error(error);
}

void inherit_origin(Error& error, const Error& original) {
  if (const Position* position = original.position()) {
    error.set_position(*position);
  }
  if (const Diagnosis* diagnosis = original.diagnosis()) {
    error.set_diagnosis(*diagnosis);
  }
}

}  // namespace ricci::core
