#include "backends/cpu/code_cache.hpp"

#include <boost/container_hash/hash.hpp>
#include <deque>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "algebra/error.hpp"

namespace ricci::core::cpu {
namespace {

using LoopRef = std::reference_wrapper<const PatchLoop>;

struct LoopHash {
  std::size_t operator()(const PatchLoop& loop) const {
    std::size_t hash = 0;
    const auto mix = [&](auto... parts) { (boost::hash_combine(hash, parts), ...); };
    mix(loop.ending, loop.narrow_columns);
    for (const Instruction& instruction : loop.instructions) {
      mix(instruction.op, instruction.dtype, instruction.operands[0], instruction.operands[1]);
    }
    for (const PatchLoop::Operand& operand : loop.operands) {
      mix(operand.row, operand.column);
    }
    return hash;
  }
};

}  // namespace

struct CodeCache::State {
  State(Jit chosen, Opener opener, Policy rules) : mode(chosen), open(std::move(opener)), policy(rules) {}

  ICompiler* open_compiler() {
    const std::lock_guard lock(opening);
    if (!compiler && mode != Jit::off) {
      try {
        compiler = open();
      } catch (const Error&) {
        if (mode == Jit::always) {
          throw;
        }
        mode = Jit::off;
      }
    }
    return compiler.get();
  }

  void compile(Entry& entry) {
    ICompiler* opened = open_compiler();
    std::unique_ptr<const NativeCode> code = opened != nullptr ? opened->compile(entry.loop_) : nullptr;
    const std::lock_guard lock(mutex);
    if (!code || entry.code_) {
      return;
    }
    entry.code_ = std::move(code);
    entry.function_.store(reinterpret_cast<PatchFunction>(entry.code_->address()), std::memory_order_release);
    ++usage.compiled;
    if (entry.bytes_ != 0) {
      count(entry, entry.code_->bytes());
    }
  }

  void compile_requested() {
    while (const std::shared_ptr<Entry> entry = next_request()) {
      try {
        compile(*entry);
      } catch (const std::exception&) {
        // The interpreter goes on with this loop, to the same results.
      }
    }
  }

  std::shared_ptr<Entry> next_request() {
    const std::lock_guard lock(mutex);
    has_thread = !requests.empty();
    if (!has_thread) {
      return nullptr;
    }
    std::shared_ptr<Entry> entry = std::move(requests.front());
    requests.pop_front();
    return entry;
  }

  /// Evicts a quarter at a time, so that sorting is rare.
  void count(Entry& entry, std::size_t bytes) {
    entry.bytes_ += bytes;
    usage.bytes += bytes;
    if (usage.bytes <= policy.most_bytes) {
      return;
    }
    std::vector<std::shared_ptr<Entry>> by_age;
    for (const auto& [loop, held] : entries) {
      by_age.push_back(held);
    }
    std::ranges::sort(by_age, {}, &Entry::last_use_);
    for (auto oldest = by_age.begin(); usage.bytes > policy.most_bytes / 4 * 3; ++oldest) {
      usage.bytes -= std::exchange((*oldest)->bytes_, 0);
      entries.erase((*oldest)->loop_);
    }
  }

  std::atomic<Jit> mode;
  const Opener open;
  const Policy policy;

  std::mutex opening;  // Apart from `mutex`, since kernels must not wait while LLVM loads.
  std::unique_ptr<ICompiler> compiler;

  std::mutex mutex;
  std::unordered_map<LoopRef, std::shared_ptr<Entry>, LoopHash, std::equal_to<PatchLoop>> entries;
  std::deque<std::shared_ptr<Entry>> requests;
  Usage usage;
  Duration spent{};
  std::uint64_t uses = 0;
  bool has_thread = false;
};

CodeCache::CodeCache(Jit mode, Opener open, Policy policy)
    : state_(std::make_shared<State>(mode, std::move(open), policy)) {
  if (mode == Jit::always) {
    state_->open_compiler();
  }
}

CodeCache::~CodeCache() {
  const std::lock_guard lock(state_->mutex);
  state_->requests.clear();
}

Jit CodeCache::mode() const {
  return state_->mode;
}

ICompiler* CodeCache::compiler() {
  return state_->open_compiler();
}

std::shared_ptr<CodeCache::Entry> CodeCache::find(PatchLoop loop) {
  std::shared_ptr<Entry> entry;
  std::unique_lock lock(state_->mutex);
  if (const auto found = state_->entries.find(loop); found != state_->entries.end()) {
    entry = found->second;
    entry->last_use_ = ++state_->uses;
  } else {
    constexpr std::size_t bookkeeping_bytes = 1024;
    entry = std::make_shared<Entry>();
    entry->loop_ = std::move(loop);
    entry->last_use_ = ++state_->uses;
    state_->entries.emplace(entry->loop_, entry);
    state_->count(*entry, bookkeeping_bytes + entry->loop_.instructions.size() * sizeof(Instruction));
  }
  lock.unlock();
  if (state_->mode == Jit::always && entry->function() == nullptr) {
    state_->compile(*entry);
  }
  return entry;
}

void CodeCache::spend(const std::shared_ptr<Entry>& entry, Duration time) {
  State& state = *state_;
  const std::lock_guard lock(state.mutex);
  entry->spent_ += time;
  state.spent += time;

  // Long bodies take longer to compile.
  constexpr std::int64_t usual_length = 32;
  const Duration price =
      state.policy.before_each * (1 + std::ssize(entry->loop_.instructions) / usual_length);
  if (entry->is_requested_ || entry->spent_ < price || state.spent < state.policy.before_first) {
    return;
  }
  entry->is_requested_ = true;
  state.requests.push_back(entry);
  if (!state.has_thread) {
    try {
      std::thread(&State::compile_requested, state_).detach();
      state.has_thread = true;
    } catch (const std::system_error&) {
      // The next request tries again.
    }
  }
}

CodeCache::Usage CodeCache::usage() const {
  const std::lock_guard lock(state_->mutex);
  return state_->usage;
}

}  // namespace ricci::core::cpu
