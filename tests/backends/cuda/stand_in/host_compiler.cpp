#include "tests/backends/cuda/stand_in/host_compiler.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <vector>

#include "algebra/error.hpp"
#include "algebra/shared_library.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::test {
namespace {

using namespace core;

constexpr std::string_view epilogue = R"(
extern "C" __attribute__((visibility("default"))) constexpr ricci::test::HostKernel host_kernel =
    shim::describe<ricci_kernel>(ricci_kernel);
)";

bool succeeds(std::vector<std::string> command, const std::filesystem::path& log) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t index = 0; index < command.size(); ++index) {
    words[index] = command[index].data();
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int failure = posix_spawn(&child, words.front(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw std::system_error(failure, std::generic_category(), command.front());
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

/// The loader knows a library by its path, so each has a `number` of its own.
const HostKernel* build(const std::string& source, std::size_t number) {
  TemporaryFolder folder;
  const std::string library = folder / fmt::format("kernel{}.so", number);
  if (!succeeds({RICCI_HOST_COMPILER, "-std=c++17", "-O0", "-w", "-pipe", "-ffp-contract=off",
                 "-fno-exceptions", "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error",
                 "-fvisibility=hidden", "-fPIC", "-shared", "-nostdlib", "-include", RICCI_SHIM,
                 folder.write("kernel.cpp", source + std::string(epilogue)), "-lm", "-o", library},
                folder / "log")) {
    fail(ErrorKind::device, "the stand-in could not compile a kernel: {:.3000}", folder.read("log"));
  }
  return SharedLibrary(library, "the stand-in needs its kernel").function<const HostKernel*>("host_kernel");
}

}  // namespace

const HostKernel& compile_for_host(const std::string& source) {
  static std::map<std::string, const HostKernel*> built;  // Libraries stay open for as long as the process.
  if (!built.contains(source)) {
    built.emplace(source, build(source, built.size()));
  }
  return *built.at(source);
}

}  // namespace ricci::test
