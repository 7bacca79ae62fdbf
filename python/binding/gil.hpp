#pragma once

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

// nanobind's guards of the GIL abort a daemon thread that comes back for it while Python exits: Python ends
// such a thread by unwinding it, through frames that may not throw. These leave it waiting for the exit.
namespace ricci::python {

template <class Take>
auto waiting_if_exiting(const Take& take) {
  try {
    return take();
  } catch (const abi::__forced_unwind&) {
    while (true) {
      pause();
    }
  }
}

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    waiting_if_exiting([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil() = default;
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = waiting_if_exiting(PyGILState_Ensure);
};

}  // namespace ricci::python
