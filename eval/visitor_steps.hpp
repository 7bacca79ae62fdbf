#pragma once

// For the files that define EvaluateVisitor's coroutines.

#include "eval/evaluate_visitor.hpp"

namespace ricci::core {

template <class Step>
bool EvaluateVisitor::attempt(const Step& step) {
  while (true) {
    try {
      context_.poll();
      step();
      return true;
    } catch (const WouldBlock&) {
      return false;
    } catch (Error& error) {
      const Recovery recovery = error.kind() == ErrorKind::limit ? recover_memory() : Recovery::failed;
      if (recovery == Recovery::must_wait) {
        return false;
      }
      if (recovery == Recovery::failed) {
        machine_.locate(error);
        error_ = std::current_exception();
        flow_ = Flow::error;
        return true;
      }
    } catch (...) {
      // The host's own, from its print handler. Scopes must end in order, or their cycles would leak.
      error_ = std::current_exception();
      flow_ = Flow::error;
      return true;
    }
  }
}

// Pushes a node's value, or leaves the coroutine if its evaluation is cut short.
// A macro, because a coroutine of its own would cost more than evaluating most nodes does.
#define RICCI_PUSH(node)   \
  if (!try_inline(node)) { \
    co_await visit(node);  \
  }                        \
  if (cut_short()) {       \
    co_return;             \
  }

// Runs a step of the Machine in the same way.
#define RICCI_STEP(step)               \
  if (!attempt(step)) {                \
    co_await offload(std::cref(step)); \
  }                                    \
  if (cut_short()) {                   \
    co_return;                         \
  }

}  // namespace ricci::core
