#pragma once

// A request is one line, and so is its reply:
//
//   MILLISECONDS [NAME=NUMBER ...]: PROGRAM
//
//   100 x=2 y=3: x * [1, y]    {"value": [2.0, 6.0]}
//   100: while True {}         {"error": {"kind": "deadline", "message": "...", "line": 1, "column": 2}}

#include <chrono>
#include <cstddef>
#include <ricci/ricci.hpp>
#include <string>
#include <string_view>

namespace service {

constexpr std::size_t most_request_bytes = 64 << 10;
constexpr std::size_t most_reply_bytes = 1 << 20;
constexpr std::chrono::milliseconds most_time = std::chrono::seconds(30);

struct Request {
  std::chrono::milliseconds time{};
  ricci::Vars variables;
  std::string program;
};

/// Throws ricci::Error if the line is no request.
Request parse_request(std::string_view line);

/// Throws ricci::Error if the reply would be too long.
std::string value_reply(std::string_view json);

std::string error_reply(const ricci::Error& error);

}  // namespace service
