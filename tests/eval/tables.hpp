#pragma once

#include <boost/test/unit_test.hpp>
#include <initializer_list>
#include <string>
#include <string_view>

#include "tests/support/run.hpp"

namespace ricci::test {

struct Example {
  std::string_view source;
  std::string_view expected;
};

/// Each source's last value prints as expected.
inline void check_shown(std::initializer_list<Example> examples) {
  for (const auto& [source, expected] : examples) {
    BOOST_TEST_CONTEXT(source) {
      BOOST_CHECK_NO_THROW(BOOST_CHECK_EQUAL(shown(source), expected));
    }
  }
}

/// Each source fails with a message that holds the expected text.
inline void check_refused(std::initializer_list<Example> examples) {
  for (const auto& [source, expected] : examples) {
    const std::string report = refusal(source);
    // The lines after the first quote the source, which may hold the text too.
    const std::string message = report.substr(0, report.find('\n'));
    BOOST_CHECK_MESSAGE(message.find(expected) != std::string::npos, source << " gave: " << message);
  }
}

}  // namespace ricci::test
