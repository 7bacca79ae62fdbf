#include "session/scopes/variable_store.hpp"

#include "eval/rendezvous.hpp"

namespace ricci::core {

struct VariableStore::Ticket::State {
  Rendezvous rendezvous;
  Snapshot snapshot;
  std::optional<Turn> turn;
};

Awaitable<Snapshot> VariableStore::Ticket::snapshot(std::stop_token stop) const {
  const bool admitted = co_await state_->rendezvous.wait(stop);
  if (!admitted) {
    throw Cancelled();
  }
  co_return std::move(state_->snapshot);
}

Awaitable<VariableStore::Turn> VariableStore::Ticket::turn(std::stop_token stop) const {
  const bool admitted = co_await state_->rendezvous.wait(stop);
  if (!admitted) {
    throw Cancelled();
  }
  co_return std::move(state_->turn.value());
}

VariableStore::StreamLease::StreamLease(VariableStore& store, Environment& environment, Claim claim)
    : store_(store), environment_(environment) {
  environment.overrides().first_stream = [this, claim] {
    const std::lock_guard lock(store_.mutex_);
    if (store_.stream_holder_ == nullptr || claim == Claim::always) {
      store_.stream_holder_ = this;
    }
    return std::exchange(store_.stream_, std::nullopt);
  };
}

VariableStore::StreamLease::~StreamLease() {
  if (std::exchange(environment_.overrides().first_stream, nullptr)) {
    return;  // It was never asked for.
  }
  const std::lock_guard lock(store_.mutex_);
  if (store_.stream_holder_ == this) {
    store_.stream_ = environment_.random();
    store_.stream_holder_ = nullptr;
  }
}

VariableStore::VariableStore(const std::shared_ptr<Environment>& trunk)
    : current_{std::make_shared<Globals>(trunk), std::make_shared<Snapshot::Bindings>()} {}

void VariableStore::bind(Name name, Input input) {
  enter([this, name, input = std::move(input)] {
    own_bindings().insert_or_assign(name, input);
    if (is_sole_holder(current_.globals)) {
      Ambito& scope = *current_.globals->scope;
      if (Ambito::Variable* hidden = scope.find_within(name, scope)) {
        hidden->value.reset();
      }
    }
    return false;
  });
}

VariableStore::Ticket VariableStore::queue(bool keeps_turn) {
  Ticket ticket;
  ticket.state_ = std::make_shared<Ticket::State>();
  enter([this, keeps_turn, state = ticket.state_] {
    const auto deliver = [&] {
      if (keeps_turn) {
        state->turn = Turn(*this);
      } else {
        state->snapshot = current_;
      }
    };
    // By reference, which cannot run out of memory: this may be called from another turn's destructor.
    const bool admitted = state->rendezvous.arrive(std::cref(deliver));
    return admitted && keeps_turn;
  });
  return ticket;
}

void VariableStore::enter(Entry entry) {
  {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(entry));
    if (std::exchange(is_taken_, true)) {
      return;
    }
  }
  admit_next();
}

void VariableStore::admit_next() {
  for (bool is_kept = false; !is_kept;) {
    Entry entry;
    {
      const std::lock_guard lock(mutex_);
      if (waiting_.empty()) {
        is_taken_ = false;
        return;
      }
      entry = std::move(waiting_.front());
      waiting_.pop_front();
    }
    try {
      is_kept = entry();
    } catch (...) {
      admit_next();  // Or the queue would stay taken for ever.
      throw;
    }
  }
}

Snapshot::Bindings& VariableStore::own_bindings() {
  if (!is_sole_holder(current_.bindings)) {
    current_.bindings = std::make_shared<Snapshot::Bindings>(*current_.bindings);
  }
  return *current_.bindings;
}

}  // namespace ricci::core
