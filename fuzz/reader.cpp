// Any file gives an Error, or tensors whose every element can be read.
#include <unistd.h>

#include <fstream>
#include <ricci/ricci.hpp>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("ricci-fuzz-" + std::to_string(getpid()) + RICCI_EXTENSION);
  std::ofstream(path, std::ios::binary).write(data, static_cast<std::streamsize>(size));
  ricci::Session session({.threads = 1, .max_memory = 4 << 20, .allow_files = true});
  session.set("path", path.string());
  const bool is_table = path.extension() == ".csv";
  for (const char* source : {"load(path)", is_table ? "load_table(path)" : "None"}) {
    try {
      static_cast<void>(session.eval(source).json());
    } catch (const ricci::Error& error) {
      static_cast<void>(error.report());
    }
  }
  remove(path);
  return 0;
}
