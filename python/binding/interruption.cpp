#include "python/binding/interruption.hpp"

#include <pthread.h>
#include <semaphore.h>

#include <mutex>
#include <thread>

namespace ricci::python {
namespace {

/// Requests the stop, which a signal handler may not. Signals are the process's, so there is one, never
/// destroyed.
struct Relay {
  explicit Relay(unsigned long thread) : main_thread(thread) { sem_init(&signals, 0, 0); }

  void serve() {
    while (true) {
      if (sem_wait(&signals) == 0) {
        const std::lock_guard lock(mutex);
        if (listener != nullptr && is_due) {
          listener->request_stop();
        }
      }
    }
  }

  unsigned long main_thread;
  sem_t signals{};
  std::atomic<bool> is_due = false;  // A signal that is relayed late must not stop the next call.
  struct sigaction pythons {};
  bool is_served = false;
  std::mutex mutex;
  std::stop_source* listener = nullptr;
};

Relay* relay = nullptr;  // NOLINT(*-non-const-global-variables)

void on_interrupt(int number) {
  relay->pythons.sa_handler(number);
  relay->is_due = true;
  sem_post(&relay->signals);
}

}  // namespace

void Interruption::prepare(unsigned long main_thread) {
  relay = new Relay(main_thread);
  // A child has none of its parent's other threads, and that which forked is its main one.
  pthread_atfork(nullptr, nullptr, [] { relay = new Relay(PyThread_get_thread_ident()); });
}

Interruption::Interruption() {
  if (PyThread_get_thread_ident() != relay->main_thread || relay->listener != nullptr) {
    return;
  }
  struct sigaction& pythons = relay->pythons;
  sigaction(SIGINT, nullptr, &pythons);
  if ((pythons.sa_flags & SA_SIGINFO) != 0 || pythons.sa_handler == SIG_IGN ||
      pythons.sa_handler == SIG_DFL) {
    return;
  }
  if (!relay->is_served) {
    std::thread(&Relay::serve, relay).detach();
    relay->is_served = true;
  }
  {
    const std::lock_guard lock(relay->mutex);
    relay->listener = &source_;
    relay->is_due = false;
  }
  struct sigaction ours = pythons;
  ours.sa_handler = on_interrupt;
  sigaction(SIGINT, &ours, nullptr);
  is_listening_ = true;
}

Interruption::~Interruption() {
  if (is_listening_) {
    sigaction(SIGINT, &relay->pythons, nullptr);
    const std::lock_guard lock(relay->mutex);
    relay->listener = nullptr;
  }
}

}  // namespace ricci::python
