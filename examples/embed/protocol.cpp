#include "protocol.hpp"

#include <charconv>
#include <sstream>
#include <utility>
#include <vector>

namespace service {
namespace {

using Kind = ricci::Error::Kind;

[[noreturn]] void refuse_request() {
  throw ricci::Error(Kind::syntax, "a request is MILLISECONDS [NAME=NUMBER ...]: PROGRAM");
}

template <class Number>
Number parse_number(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end) {
    refuse_request();
  }
  return number;
}

std::string_view kind_of(const ricci::Error& error) {
  switch (error.kind()) {
    case Kind::syntax:
    case Kind::incomplete:
      return "syntax";
    case Kind::limit:
      return "limit";
    case Kind::cancelled:
      return "deadline";  // After any other cancellation there is no client to tell.
    default:
      return "program";
  }
}

}  // namespace

Request parse_request(std::string_view line) {
  if (line.size() > most_request_bytes) {
    throw ricci::Error(Kind::limit, "the request is too long");
  }
  const std::size_t colon = line.find(':');
  std::istringstream words{std::string(line.substr(0, colon))};
  std::string word;
  if (colon == std::string_view::npos || !(words >> word)) {
    refuse_request();
  }
  Request request;
  request.time = std::min(std::chrono::milliseconds(parse_number<unsigned>(word)), most_time);
  while (words >> word) {
    const std::size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos) {
      refuse_request();
    }
    request.variables.set(word.substr(0, equals), parse_number<double>(word.substr(equals + 1)));
  }
  request.program = line.substr(colon + 1);
  return request;
}

std::string value_reply(std::string_view json) {
  if (json.size() > most_reply_bytes) {
    throw ricci::Error(Kind::limit, "the reply is too long");
  }
  return std::string(R"({"value": )").append(json).append("}\n");
}

std::string error_reply(const ricci::Error& error) {
  // The message may quote the client's text, which Value::json escapes.
  const std::string_view message = error.what();
  std::vector<std::pair<std::string, ricci::Value>> fields{
      {"kind", kind_of(error)}, {"message", message.size() <= most_request_bytes ? message : "(too long)"}};
  if (const ricci::Position* position = error.position()) {
    fields.emplace_back("line", position->line);
    fields.emplace_back("column", position->column);
  }
  return ricci::Value::dict({{"error", ricci::Value::dict(fields)}}).json() + '\n';
}

}  // namespace service
