#pragma once

#include <boost/test/unit_test.hpp>
#include <string>
#include <string_view>

#include "ricci/ricci.hpp"

namespace ricci::test {

/// The last value of `source`, as `print` shows it.
inline std::string shown(std::string_view source) {
  return Session().eval(source).str();
}

/// The report of the error that `source` must end in.
inline std::string refusal(std::string_view source) {
  try {
    const std::string value = shown(source);
    BOOST_ERROR(source << " gave " << value << " instead of an error");
  } catch (const Error& error) {
    return error.report();
  }
  return {};
}

}  // namespace ricci::test
