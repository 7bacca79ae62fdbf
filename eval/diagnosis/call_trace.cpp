#include "eval/diagnosis/call_trace.hpp"

#include <algorithm>
#include <utility>

#include "algebra/diagnosis.hpp"

namespace ricci::core {

void CallTrace::add(std::string_view function, SourcePtr source, Span call) {
  calls_.push_back({function, std::move(source), call});
}

std::size_t CallTrace::inner_count() const {
  constexpr std::size_t most_shown = 6;
  const std::size_t inner = calls_.size() - 1;
  const auto repeats_earlier = [&](std::size_t index) {
    const Call& call = calls_[index];
    return std::any_of(calls_.data(), &call, [&](const Call& earlier) {
      return earlier.source == call.source && earlier.span.begin == call.span.begin &&
             earlier.function == call.function;
    });
  };
  std::size_t count = 0;
  while (count < std::min(inner, most_shown) && !repeats_earlier(count)) {
    ++count;
  }
  // Saying that one is left out takes as much room as showing it.
  return count + 1 == inner ? inner : count;
}

void CallTrace::rethrow(const std::exception_ptr& failure) const {
  try {
    std::rethrow_exception(failure);
  } catch (Error& error) {
    if (calls_.empty()) {
      throw;
    }
    const auto note_of = [](const Call& call) {
      return Note{call.source->position(call.span), fmt::format("{:.80}", call.function)};
    };
    const std::size_t inner = inner_count();
    Diagnosis diagnosis = diagnosis_of(error);
    diagnosis.calls.resize(inner);
    std::transform(calls_.data(), calls_.data() + inner, diagnosis.calls.begin(), note_of);
    diagnosis.calls.push_back(note_of(calls_.back()));
    diagnosis.calls_left_out = calls_.size() - diagnosis.calls.size();
    error.set_diagnosis(std::move(diagnosis));
    throw;
  }
}

}  // namespace ricci::core
