#include "session/async/scheduler.hpp"

#include <algorithm>
#include <boost/asio/execution.hpp>
#include <utility>

namespace ricci::core {
namespace {

namespace execution = boost::asio::execution;

constexpr std::size_t turns_of_youth = 8;

}  // namespace

struct Scheduler::IHandler {
  virtual ~IHandler() = default;
  virtual void run() = 0;
};

struct Scheduler::Task {
  std::stop_token stop;
  std::deque<std::unique_ptr<IHandler>> handlers;  // A task may stand in more queues than it has handlers.
  std::size_t turns = 0;
};

class Scheduler::Executor {
 public:
  Executor(Scheduler& scheduler, std::shared_ptr<Task> task, Lane lane)
      : scheduler_(&scheduler), task_(std::move(task)), lane_(lane) {}

  template <class Callable>
  void execute(Callable callable) const {
    scheduler_->post(task_, lane_, std::make_unique<Handler<Callable>>(std::move(callable)));
  }

  [[nodiscard]] boost::asio::execution_context& query(execution::context_t /*property*/) const noexcept {
    return scheduler_->context_;
  }

  static constexpr execution::blocking_t::never_t query(execution::blocking_t /*property*/) noexcept {
    return execution::blocking_t::never;
  }

  bool operator==(const Executor&) const noexcept = default;

 private:
  template <class Callable>
  struct Handler final : IHandler {
    explicit Handler(Callable given) : callable(std::move(given)) {}
    void run() override { callable(); }

    Callable callable;
  };

  Scheduler* scheduler_;
  std::shared_ptr<Task> task_;
  Lane lane_;
};

Scheduler::Scheduler(unsigned threads) {
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  const std::size_t usable = threads == 0 ? cores : std::min<std::size_t>(threads, cores);
  queues_[static_cast<std::size_t>(Lane::quick)].most_threads = usable;
  // More than the cores, so that a few endless kernels hold up no other; few enough that each soon sees a
  // stop.
  queues_[static_cast<std::size_t>(Lane::slow)].most_threads = std::max<std::size_t>(4, 2 * usable);
  queues_[static_cast<std::size_t>(Lane::urgent)].most_threads = 2;
}

Scheduler::~Scheduler() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  for (Queue& queue : queues_) {
    queue.filled.notify_all();
    std::ranges::for_each(queue.threads, &std::thread::join);
  }
}

std::shared_ptr<Scheduler::Task> Scheduler::make_task(std::stop_token stop) {
  return std::make_shared<Task>(Task{std::move(stop)});
}

boost::asio::any_io_executor Scheduler::executor(std::shared_ptr<Task> task, Lane lane) {
  return Executor(*this, std::move(task), lane);
}

void Scheduler::hasten(const std::shared_ptr<Task>& task) {
  const std::lock_guard lock(mutex_);
  for (std::size_t count = task->handlers.size(); count > 0; --count) {
    enqueue(task, Lane::urgent);
  }
}

bool Scheduler::owns_this_thread() {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(queues_, [](const Queue& queue) {
    return std::ranges::count(queue.threads, std::this_thread::get_id(), &std::thread::get_id) != 0;
  });
}

void Scheduler::post(const std::shared_ptr<Task>& task, Lane lane, std::unique_ptr<IHandler> handler) {
  const std::lock_guard lock(mutex_);
  enqueue(task, task->stop.stop_requested() ? Lane::urgent : lane);
  task->handlers.push_back(std::move(handler));
}

void Scheduler::enqueue(const std::shared_ptr<Task>& task, Lane lane) {
  Queue& queue = queues_.at(static_cast<std::size_t>(lane));
  if (queue.young.size() + queue.old.size() >= queue.idle && queue.threads.size() < queue.most_threads) {
    queue.threads.emplace_back([this, &queue] { serve(queue); });
  }
  (++task->turns <= turns_of_youth ? queue.young : queue.old).push_back(task);
  queue.filled.notify_one();
}

void Scheduler::serve(Queue& queue) {
  std::unique_lock lock(mutex_);
  while (true) {
    ++queue.idle;
    queue.filled.wait(lock, [&] { return closing_ || !queue.young.empty() || !queue.old.empty(); });
    --queue.idle;
    if (closing_) {
      return;
    }
    const bool takes_young = queue.old.empty() || (queue.young_is_next && !queue.young.empty());
    queue.young_is_next = !takes_young;
    auto& tasks = takes_young ? queue.young : queue.old;
    const std::shared_ptr<Task> task = std::move(tasks.front());
    tasks.pop_front();
    if (!task->handlers.empty()) {
      std::unique_ptr<IHandler> handler = std::move(task->handlers.front());
      task->handlers.pop_front();
      lock.unlock();
      std::exchange(handler, nullptr)->run();
      lock.lock();
    }
  }
}

}  // namespace ricci::core
