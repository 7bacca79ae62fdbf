// Any program gives a value that can be shown, or an Error, soon after its deadline and within its memory.
#include <cstdlib>
#include <ricci/ricci.hpp>

#include "fuzz/odd_calls.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  constexpr std::size_t most_bytes = 16 << 20;
  ricci::Session session({.threads = 1,
                          .max_memory = most_bytes,
                          .print = [](std::string_view /*text*/) {},
                          .jit = ricci::Jit::off});
  session.eval(odd_names);
  const ricci::EvalOptions options{.deadline = ricci::after(std::chrono::milliseconds(100))};
  try {
    session.set("result", session.eval(std::string_view(data, size), options));
    session.eval("print(result)", options);
  } catch (const ricci::Error& error) {
    static_cast<void>(error.report());
  }
  if (session.memory().peak > most_bytes) {
    std::abort();
  }
  return 0;
}
