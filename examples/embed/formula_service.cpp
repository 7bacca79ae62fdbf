// formula_service [PORT]: evaluates clients' programs on 127.0.0.1, by default on any free port. It prints
// its address, and serves until SIGINT or SIGTERM. protocol.hpp has the requests and replies.
//
// One thread does all the networking, and one Session all the evaluating. A client that closes its side of
// the connection has gone: its request is cancelled.

#include <ricci/async.hpp>

#include <atomic>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <charconv>
#include <iostream>

#include "protocol.hpp"

namespace service {
namespace {

namespace asio = boost::asio;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using namespace asio::experimental::awaitable_operators;

/// A connection, as lines.
class Client {
 public:
  explicit Client(tcp::socket socket) : socket_(std::move(socket)) {}

  /// Of a line that is too long it keeps only enough to show that. Gives nothing once the client has gone.
  awaitable<std::optional<std::string>> read_line() {
    while (unread_.find('\n') == std::string::npos) {
      unread_.resize(std::min(unread_.size(), most_request_bytes + 1));
      if (const bool is_there = co_await read_more(); !is_there) {
        co_return std::nullopt;
      }
    }
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    co_return line;
  }

  /// Keeps what arrives meanwhile for later. Past the limit, that waits in the socket.
  awaitable<void> wait_until_gone() {
    while (unread_.size() <= most_request_bytes) {
      if (const bool is_there = co_await read_more(); !is_there) {
        co_return;
      }
    }
    co_await socket_.async_wait(tcp::socket::wait_error, asio::as_tuple(use_awaitable));
  }

  awaitable<void> write(const std::string& text) {
    co_await asio::async_write(socket_, asio::buffer(text), use_awaitable);
  }

  void close() { socket_.close(); }

 private:
  awaitable<bool> read_more() {
    std::array<char, 4096> bytes{};
    const auto [failure, count] =
        co_await socket_.async_read_some(asio::buffer(bytes), asio::as_tuple(use_awaitable));
    unread_.append(bytes.data(), count);
    co_return !failure;
  }

  tcp::socket socket_;
  std::string unread_;
};

/// Writing a large value takes long. As a function of the Session's, it can be given a deadline and
/// cancelled.
ricci::Function json_function(const asio::thread_pool::executor_type& executor) {
  const auto write = [](ricci::Value value, std::stop_token stop) -> awaitable<std::string> {
    co_return value.json(stop);
  };
  return ricci::awaitable_function(executor, write);
}

class Service {
 public:
  Service(asio::io_context& io, std::uint16_t port)
      : acceptor_(io, {asio::ip::address_v4::loopback(), port}),
        session_({.max_memory = 256 << 20, .print = [](std::string_view) {}}) {
    session_.define("requests_running()", [this] { return running_.load(); });
    session_.define("json(value)", json_function(writers_.get_executor()));
  }

  [[nodiscard]] tcp::endpoint address() const { return acceptor_.local_endpoint(); }

  awaitable<void> accept_clients() {
    while (acceptor_.is_open()) {
      auto [failure, socket] = co_await acceptor_.async_accept(asio::as_tuple(use_awaitable));
      if (!failure) {
        asio::co_spawn(acceptor_.get_executor(), serve(Client(std::move(socket))), asio::detached);
      } else if (acceptor_.is_open()) {  // As when no file descriptor is left.
        asio::steady_timer pause(acceptor_.get_executor(), std::chrono::milliseconds(100));
        co_await pause.async_wait(use_awaitable);
      }
    }
  }

  /// Closes every socket, which ends every coroutine.
  void close() {
    acceptor_.close();
    closing_.request_stop();
  }

 private:
  awaitable<void> serve(Client client) {
    const std::stop_callback on_closing(closing_.get_token(), [&] { client.close(); });
    while (const std::optional<std::string> line = co_await client.read_line()) {
      // Whichever ends first cancels the other, and async_eval passes that on to the evaluation.
      ++running_;
      const auto outcome = co_await (answer(*line) || client.wait_until_gone());
      --running_;
      if (outcome.index() != 0) {
        co_return;
      }
      co_await client.write(std::get<0>(outcome));
    }
  }

  awaitable<std::string> answer(const std::string& line) {
    try {
      const Request request = parse_request(line);

      // With variables of its own, even none, an evaluation changes nothing for any other.
      ricci::EvalOptions options{.deadline = ricci::after(request.time), .variables = request.variables};
      const ricci::Value result =
          co_await ricci::async_eval(session_, request.program, options, use_awaitable);

      options.variables = ricci::Vars{{"result", result}};
      const ricci::Value json = co_await ricci::async_eval(session_, "json(result)", options, use_awaitable);
      co_return value_reply(json.as<std::string>());
    } catch (const ricci::Error& error) {
      co_return error_reply(error);
    }
  }

  tcp::acceptor acceptor_;
  std::stop_source closing_;
  std::atomic<int> running_ = 0;
  asio::thread_pool writers_{2};
  ricci::Session session_;
};

void run(std::uint16_t port) {
  asio::io_context io;
  Service service(io, port);
  asio::signal_set signals(io, SIGINT, SIGTERM);
  signals.async_wait([&](const boost::system::error_code&, int) { service.close(); });
  asio::co_spawn(io, service.accept_clients(), asio::detached);
  std::cout << service.address() << std::endl;
  io.run();
}

}  // namespace
}  // namespace service

int main(int count, char** arguments) {
  const std::string_view word = count > 1 ? arguments[1] : "0";
  std::uint16_t port = 0;
  const std::from_chars_result parsed = std::from_chars(word.data(), word.data() + word.size(), port);
  if (count > 2 || parsed.ec != std::errc() || parsed.ptr != word.data() + word.size()) {
    std::cerr << "usage: formula_service [PORT]\n";
    return 2;
  }
  try {
    service::run(port);
  } catch (const std::exception& error) {
    std::cerr << "formula_service: " << error.what() << '\n';
    return 1;
  }
}
