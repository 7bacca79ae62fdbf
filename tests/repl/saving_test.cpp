#include <sys/resource.h>

#include <optional>

#include "tests/repl/program.hpp"

namespace ricci::test {
namespace {

/// Children inherit the limit, and the ignoring of its signal: their writes then fail as on a full disk.
class SmallDisk {
 public:
  SmallDisk() : old_handler_(signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit small{20'000, old_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  SmallDisk(const SmallDisk&) = delete;
  SmallDisk& operator=(const SmallDisk&) = delete;

  ~SmallDisk() {
    setrlimit(RLIMIT_FSIZE, &old_limit_);
    signal(SIGXFSZ, old_handler_);
  }

 private:
  sighandler_t old_handler_;
  rlimit old_limit_{};
};

BOOST_FIXTURE_TEST_SUITE(saving, Program)

BOOST_AUTO_TEST_CASE(a_full_disk_leaves_the_old_file_and_no_other) {
  for (const std::string extension : {"npy", "npz", "safetensors", "csv", "png"}) {
    const bool takes_dict = extension == "npz" || extension == "safetensors";
    const std::string name = "out/x." + extension;
    const std::string source =
        "x = uint8(randint(0, 256, (300, 300))); save('" + name + (takes_dict ? "', dict(x=x))" : "', x)");
    folder.write(name, "old");
    std::optional<Process> process;
    {
      const SmallDisk disk;
      process.emplace(Words{"-e", source}, folder.path(), Streams());
    }
    BOOST_TEST(process->wait() == 1);
    check_holds(errors(), "cannot save");
    BOOST_TEST(folder.read(name) == "old");
    std::filesystem::remove(folder / name);
    BOOST_TEST(std::filesystem::is_empty(folder / "out"), extension);
  }
}

BOOST_AUTO_TEST_CASE(a_kill_leaves_a_whole_file) {
  const std::string endless = "i = 0; while True { i += 1; save('x.npy', full(500_000, i)) }";
  for (int wait = 0; wait < 24; wait += 3) {
    std::filesystem::remove(folder / "x.npy");
    {
      const Process process({"-e", endless}, folder.path(), {});
      wait_until([&] { return exists(folder / "x.npy"); }, "the first save");
      std::this_thread::sleep_for(std::chrono::milliseconds(wait));
    }
    BOOST_TEST(printed({"-e", "x = load('x.npy'); len(x) == 500_000 and all(x == x[0])"}) == "True\n");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
