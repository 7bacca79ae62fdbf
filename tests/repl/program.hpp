#pragma once

#include <sys/stat.h>

#include <boost/test/unit_test.hpp>

#include "tests/repl/process.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::test {

using Words = std::vector<std::string>;

inline void check_holds(const std::string& text, const std::string& part) {
  BOOST_TEST(text.find(part) != std::string::npos, '"' << text << "\" lacks \"" << part << '"');
}

struct Program {
  [[nodiscard]] int run(const Words& arguments, const Streams& streams = {}) const {
    return Process(arguments, folder.path(), streams).wait();
  }

  [[nodiscard]] std::string output() const { return folder.read("stdout"); }
  [[nodiscard]] std::string errors() const { return folder.read("stderr"); }

  [[nodiscard]] std::string printed(const Words& arguments, const Streams& streams = {}) const {
    const int status = run(arguments, streams);
    BOOST_TEST(status == 0, "status " << status << ": " << errors());
    return output();
  }

  void refuses(const Words& arguments, int status, const std::string& part,
               const Streams& streams = {}) const {
    BOOST_TEST_CONTEXT(part) {
      BOOST_TEST(run(arguments, streams) == status);
      check_holds(errors(), part);
    }
  }

  void make_pipe(const char* name) const { BOOST_REQUIRE(mkfifo((folder / name).c_str(), S_IRWXU) == 0); }

  TemporaryFolder folder;
};

}  // namespace ricci::test
