#pragma once

#include <deque>
#include <mutex>

#include "session/async/course.hpp"
#include "session/scopes/snapshot.hpp"

namespace ricci::core {

/// A session's variables, and the queue in which calls take their turns with them. Nothing here blocks a
/// thread.
class VariableStore {
  struct Leave {
    void operator()(VariableStore* store) const { store->admit_next(); }
  };

 public:
  /// The sole right to change the variables, until it is destroyed.
  class Turn {
   public:
    [[nodiscard]] Snapshot& variables() const { return store_->current_; }

    /// Those that no reader holds.
    [[nodiscard]] Snapshot::Bindings& own_bindings() const { return store_->own_bindings(); }

   private:
    friend class VariableStore;
    explicit Turn(VariableStore& store) : store_(&store) {}

    std::unique_ptr<VariableStore, Leave> store_;
  };

  /// A place in the queue. Each way of waiting throws Cancelled on a stop, and gives the place up.
  class Ticket {
   public:
    [[nodiscard]] Awaitable<Snapshot> snapshot(std::stop_token stop) const;
    [[nodiscard]] Awaitable<Turn> turn(std::stop_token stop) const;

   private:
    friend class VariableStore;
    struct State;

    std::shared_ptr<State> state_;
  };

  enum class Claim : std::uint8_t {
    if_free,
    always,  ///< For whoever has the turn: later evaluations go on from its stream, and so its seed lasts.
  };

  /// Lends the session's random stream to an evaluation that draws or seeds, unless another has it. That one
  /// then has a stream of its own, since the two would otherwise draw the same numbers.
  class StreamLease {
   public:
    StreamLease(VariableStore& store, Environment& environment, Claim claim);
    StreamLease(const StreamLease&) = delete;
    StreamLease& operator=(const StreamLease&) = delete;
    ~StreamLease();

   private:
    VariableStore& store_;
    Environment& environment_;
  };

  explicit VariableStore(const std::shared_ptr<Environment>& trunk);

  /// Takes effect in its turn, which is at once unless an evaluation has the variables.
  void bind(Name name, Input input);

  Ticket queue_for_snapshot() { return queue(false); }
  Ticket queue_for_turn() { return queue(true); }

 private:
  /// Runs in its turn, and says whether it has kept that.
  using Entry = std::function<bool()>;

  Ticket queue(bool keeps_turn);
  void enter(Entry entry);
  void admit_next();
  Snapshot::Bindings& own_bindings();

  Snapshot current_;  // Only for whoever has the turn.
  std::mutex mutex_;
  std::deque<Entry> waiting_;
  bool is_taken_ = false;
  std::optional<RandomStream> stream_;
  const StreamLease* stream_holder_ = nullptr;
};

}  // namespace ricci::core
