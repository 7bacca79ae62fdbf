#include "backends/cpu/code_cache.hpp"

#include <boost/test/unit_test.hpp>
#include <thread>

#include "algebra/error.hpp"

namespace ricci::test {
namespace {

using namespace core;
using namespace std::chrono_literals;
using cpu::CodeCache;

constexpr std::size_t code_bytes = 100'000;

/// What the cache has asked of its compiler. Its thread may outlive a test, and so shares this.
struct Ledger {
  std::atomic<int> opened = 0;
  std::atomic<int> started = 0;
  std::atomic<int> live = 0;
  std::atomic<bool> is_held_up = false;
};

class CountedCode final : public NativeCode {
 public:
  explicit CountedCode(std::shared_ptr<Ledger> ledger) : ledger_(std::move(ledger)) { ++ledger_->live; }
  CountedCode(const CountedCode&) = delete;
  CountedCode& operator=(const CountedCode&) = delete;
  ~CountedCode() override { --ledger_->live; }

  [[nodiscard]] void* address() const override { return ledger_.get(); }
  [[nodiscard]] std::size_t bytes() const override { return code_bytes; }

 private:
  std::shared_ptr<Ledger> ledger_;
};

class CountingCompiler final : public ICompiler {
 public:
  explicit CountingCompiler(std::shared_ptr<Ledger> ledger) : ledger_(std::move(ledger)) {
    ++ledger_->opened;
  }

  std::unique_ptr<const NativeCode> compile(const PatchLoop& /*loop*/) override {
    ++ledger_->started;
    ledger_->is_held_up.wait(true);
    return std::make_unique<CountedCode>(ledger_);
  }

  std::unique_ptr<const NativeCode> compile(const ScalarProgram& /*program*/) override { return nullptr; }

 private:
  std::shared_ptr<Ledger> ledger_;
};

std::unique_ptr<ICompiler> missing_compiler() {
  fail(ErrorKind::device, "no module");
}

PatchLoop loop_number(std::uint16_t number) {
  return {.instructions = {{.operands = {number}}}};
}

bool comes_true(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
  return condition();
}

struct Counting {
  [[nodiscard]] CodeCache::Opener opener() const {
    return [shared = ledger] { return std::make_unique<CountingCompiler>(shared); };
  }

  std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
};

BOOST_FIXTURE_TEST_SUITE(code_cache, Counting)

BOOST_AUTO_TEST_CASE(only_a_loop_that_has_cost_enough_is_compiled) {
  CodeCache cache(Jit::automatic, opener(), {.before_first = 50ms, .before_each = 10ms});
  const auto early = cache.find(loop_number(0));
  const auto cold = cache.find(loop_number(1));
  const auto hot = cache.find(loop_number(2));
  cache.spend(early, 20ms);
  cache.spend(cold, 9ms);
  cache.spend(hot, 30ms);
  BOOST_TEST(comes_true([&] { return hot->function() != nullptr; }));
  BOOST_TEST(ledger->started == 1);  // Requests are served in order.
  BOOST_TEST(cache.find(loop_number(2)) == hot);

  cache.spend(early, 1ms);
  BOOST_TEST(comes_true([&] { return early->function() != nullptr; }));
  BOOST_TEST((cold->function() == nullptr && ledger->opened == 1));
}

BOOST_AUTO_TEST_CASE(nothing_waits_for_a_compilation) {
  ledger->is_held_up = true;
  {
    CodeCache cache(Jit::automatic, opener(), {});
    cache.spend(cache.find(loop_number(0)), 1s);
    cache.spend(cache.find(loop_number(1)), 1s);
    BOOST_TEST(comes_true([&] { return ledger->started == 1; }));
    BOOST_TEST((cache.find(loop_number(0))->function() == nullptr));
  }
  ledger->is_held_up = false;
  ledger->is_held_up.notify_all();
  BOOST_TEST(comes_true([&] { return ledger.use_count() == 1; }));
  BOOST_TEST((ledger->started == 1 && ledger->live == 0));
}

BOOST_AUTO_TEST_CASE(the_code_used_least_lately_is_evicted) {
  CodeCache cache(Jit::always, opener(), {.most_bytes = 10 * code_bytes});
  const auto held = cache.find(loop_number(1));
  for (std::uint16_t number = 2; number < 100; ++number) {
    BOOST_TEST((cache.find(loop_number(number))->function() != nullptr));
    cache.find(loop_number(0));
    BOOST_TEST(cache.usage().bytes <= 10 * code_bytes);
    BOOST_TEST(ledger->live <= 11);
  }
  BOOST_TEST(cache.usage().compiled == 100U);
  BOOST_TEST((held->function() != nullptr && cache.find(loop_number(1)) != held));
}

BOOST_AUTO_TEST_CASE(a_missing_compiler_is_an_error_only_under_always) {
  BOOST_CHECK_THROW(CodeCache(Jit::always, missing_compiler, {}), Error);

  CodeCache cache(Jit::automatic, missing_compiler, {});
  cache.spend(cache.find(loop_number(0)), 1s);
  BOOST_TEST(comes_true([&] { return cache.mode() == Jit::off; }));
  BOOST_TEST(cache.compiler() == nullptr);
}

BOOST_AUTO_TEST_CASE(off_never_opens_the_compiler) {
  CodeCache cache(Jit::off, opener(), {});
  BOOST_TEST(cache.compiler() == nullptr);
  BOOST_TEST(ledger->opened == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
