// examples/embed's formula service, built against the installed library, as its clients see it.

#include <netinet/in.h>
#include <sys/socket.h>

#include <boost/test/unit_test.hpp>
#include <future>
#include <list>
#include <system_error>

#include "tests/repl/process.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::test {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Far less than the 30 s that endless requests ask for, and far more than a busy machine needs.
constexpr auto promptly = 10s;
constexpr const char* endless = "30000: while True {}\n";

class Client {
 public:
  explicit Client(std::uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw std::system_error(errno, std::generic_category(), "connect");
    }
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { close(socket_); }

  void send(const std::string& text) const {
    if (::send(socket_, text.data(), text.size(), MSG_NOSIGNAL) != std::ssize(text)) {
      throw std::system_error(errno, std::generic_category(), "send");
    }
  }

  /// Empty if the service has closed the connection.
  [[nodiscard]] std::string receive() const {
    std::string line;
    for (char byte = 0; recv(socket_, &byte, 1, 0) == 1 && byte != '\n';) {
      line += byte;
    }
    return line;
  }

  [[nodiscard]] std::string ask(const std::string& request) const {
    send(request + '\n');
    return receive();
  }

 private:
  int socket_;
};

std::string value(const std::string& json) {
  return R"({"value": )" + json + "}";
}

bool is_error(const std::string& reply, const std::string& kind) {
  return reply.starts_with(R"({"error": {"kind": ")" + kind + '"');
}

struct Service {
  Service() {
    wait_until([&] { return folder.read("stdout").ends_with('\n'); }, "the service's address");
    const std::string address = folder.read("stdout");
    BOOST_TEST_REQUIRE(address.starts_with("127.0.0.1:"));
    port = static_cast<std::uint16_t>(std::stoi(address.substr(address.find(':') + 1)));
  }

  void wait_for_other_requests(int count) const {
    const Client observer(port);
    wait_until([&] { return observer.ask("30000: requests_running() - 1") == value(std::to_string(count)); },
               "the number of running requests");
  }

  TemporaryFolder folder;
  Process process{{}, folder.path(), {}};
  std::uint16_t port = 0;
};

/// Gives the replies that were wrong.
std::string converse(std::uint16_t port, int number) {
  const Client client(port);
  const std::string variable = "30000 n=" + std::to_string(number);
  std::string wrong;
  const auto expect = [&](const std::string& request, const std::string& start) {
    if (const std::string reply = client.ask(request); !reply.starts_with(start)) {
      wrong += request + " gave " + reply + '\n';
    }
  };
  for (int round = 0; round < 3; ++round) {
    expect(variable + ": mine = int(n); for i in range(2000) { mine += 1 }; mine",
           value(std::to_string(number + 2000)));
    expect("30000: mine", R"({"error": {"kind": "program")");
    expect("30000: n", R"({"error": {"kind": "program")");
    expect("20: while True {}", R"({"error": {"kind": "deadline")");
    expect(variable + ": int(sum(ones((100, 100)) @ full((100, 100), n)))",
           value(std::to_string(number * 1'000'000)));
  }
  return wrong;
}

BOOST_FIXTURE_TEST_SUITE(formula_service, Service)

BOOST_AUTO_TEST_CASE(many_clients_get_their_own_answers) {
  std::vector<std::future<std::string>> clients(100);
  for (std::size_t number = 0; number < clients.size(); ++number) {
    clients[number] = std::async(std::launch::async, converse, port, number);
  }
  for (auto& client : clients) {
    BOOST_TEST(client.get() == "");
  }
}

BOOST_AUTO_TEST_CASE(values_are_json) {
  const Client client(port);
  BOOST_TEST(client.ask("9000 x=2 y=3: x * [1, y]") == value("[2.0, 6.0]"));
  BOOST_TEST(client.ask("9000: sym x; diff(x^3, x)") == value(R"("3 * x^2")"));
  BOOST_TEST(client.ask("9000: print(1); json = 2; result = 3") == value("null"));
  BOOST_TEST(client.ask("9000: 1\r") == value("1"));
  BOOST_TEST(folder.read("stdout") == "127.0.0.1:" + std::to_string(port) + '\n');
}

BOOST_AUTO_TEST_CASE(text_stays_text) {
  const Client client(port);
  BOOST_TEST(client.ask(R"(9000: 'a"}\n\\')") == value(R"("a\"}\n\\")"));
  BOOST_TEST(client.ask(R"(9000:error('a"}\n\\'))") ==
             R"({"error": {"kind": "program", "message": "a\"}\n\\", "line": 1, "column": 1}})");
  const std::string reply = client.ask("9000: \xff\x01");
  BOOST_TEST(is_error(reply, "syntax"), reply);
  BOOST_TEST(reply.find_first_of("\xff\x01") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(bad_requests_leave_the_connection_usable) {
  const Client client(port);
  const std::pair<std::string, std::string> cases[]{
      {"", "syntax"},
      {"1 + 1", "syntax"},
      {"-5: 1", "syntax"},
      {"9000 x: 1", "syntax"},
      {"9000 x=two: x", "syntax"},
      {"9000: 1 +", "syntax"},
      {"9000: load('data.npy')", "program"},
      {"9000: realize(rand(10^8))", "limit"},
      {"30000: zeros(300000)", "limit"},
      {"30000: range(10^12)", "limit"},
      {"9000: 1" + std::string(1 << 20, ' '), "limit"},
  };
  for (const auto& [request, kind] : cases) {
    const std::string reply = client.ask(request);
    BOOST_TEST(is_error(reply, kind), request.substr(0, 40) << " gave " << reply.substr(0, 200));
    BOOST_TEST(client.ask("9000: 1 + 1") == value("2"));
  }
}

BOOST_AUTO_TEST_CASE(requests_sent_ahead_are_answered_in_order) {
  const Client client(port);
  std::string requests = "100: while True {}\n";
  for (int number = 0; number < 100; ++number) {
    requests += "9000:" + std::to_string(number) + std::string(1000, ' ') + '\n';
  }
  client.send(requests);
  BOOST_TEST(is_error(client.receive(), "deadline"));
  for (int number = 0; number < 100; ++number) {
    BOOST_TEST(client.receive() == value(std::to_string(number)));
  }
}

BOOST_AUTO_TEST_CASE(a_client_that_leaves_has_its_request_cancelled) {
  const auto start = Clock::now();
  std::list<Client> clients;
  for (int count = 0; count < 20; ++count) {
    clients.emplace_back(port).send(endless);
  }
  wait_for_other_requests(20);
  clients.clear();
  wait_for_other_requests(0);
  BOOST_CHECK(Clock::now() - start < promptly);
}

BOOST_AUTO_TEST_CASE(an_interrupt_ends_it_cleanly) {
  const auto start = Clock::now();
  const Client idle(port);
  const Client busy(port);
  busy.send(endless);
  wait_for_other_requests(1);
  process.interrupt();
  BOOST_TEST(process.wait() == 0);
  BOOST_CHECK(Clock::now() - start < promptly);
  BOOST_TEST(idle.receive() == "");
  BOOST_TEST(busy.receive() == "");
  BOOST_TEST(folder.read("stderr") == "");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
