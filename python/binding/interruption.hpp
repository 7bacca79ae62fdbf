#pragma once

#include <nanobind/nanobind.h>

#include <csignal>
#include <optional>
#include <ricci/error.hpp>
#include <stop_token>

#include "python/binding/gil.hpp"

namespace ricci::python {

/// Turns Ctrl-C into a stop, for as long as it lives on Python's main thread. Python's own handler only notes
/// the signal for its next bytecode, so this one stands in front of it.
class Interruption {
 public:
  /// Needs the GIL.
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

  /// Call it once, with the GIL.
  static void prepare(unsigned long main_thread);

 private:
  std::stop_source source_;
  bool is_listening_ = false;
};

/// Calls `work(stop)` without the GIL. After Ctrl-C it raises what Python's handler does.
template <class Work>
auto interruptibly(const Work& work) {
  try {
    const Interruption interruption;
    const WithoutGil unlocked;
    return work(interruption.token());
  } catch (const Cancelled&) {
    if (PyErr_CheckSignals() != 0) {
      throw nanobind::python_error();
    }
    throw;
  }
}

}  // namespace ricci::python
