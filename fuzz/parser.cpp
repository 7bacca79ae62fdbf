// Any text is a program or an Error, whose report can be written.
#include <ricci/ricci.hpp>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    ricci::Session().check({"<fuzz>", std::string(data, size), {}});
  } catch (const ricci::Error& error) {
    static_cast<void>(error.report());
  }
  return 0;
}
