#include "parser/large_stack.hpp"

#include <pthread.h>

#include <future>
#include <system_error>
#include <utility>

#include "algebra/error.hpp"

namespace ricci::core::parsing {
namespace {

using Task = std::packaged_task<void()>;

void* run_task(void* task) {
  (*static_cast<Task*>(task))();
  return nullptr;
}

}  // namespace

// std::thread cannot choose its stack size.
void run_on_large_stack(std::size_t bytes, std::function<void()> work) {
  Task task(std::move(work));
  std::future<void> outcome = task.get_future();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread{};
  const int status = pthread_create(&thread, &attributes, run_task, &task);
  pthread_attr_destroy(&attributes);
  if (status != 0) {
    fail(ErrorKind::limit, "cannot start the thread that reads deeply nested text: {}",
         std::generic_category().message(status));
  }
  pthread_join(thread, nullptr);
  outcome.get();
}

}  // namespace ricci::core::parsing
