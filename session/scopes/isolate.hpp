#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "eval/evaluate_visitor.hpp"
#include "session/async/course.hpp"
#include "session/scopes/loans.hpp"
#include "session/scopes/snapshot.hpp"

namespace ricci::core {

/// An evaluation that shares nothing that it could write to. Its own scope lies over its caller's variables,
/// and those over a snapshot of the session's. It takes a copy of each of those when it first needs it.
class Isolate {
 public:
  struct Setup {
    std::shared_ptr<Environment> trunk;
    Snapshot snapshot;
    std::shared_ptr<const ricci::IVars> variables;
    std::shared_ptr<IHost> host;  ///< By default the session's.
    Overrides overrides;
  };

  Isolate(const Course& course, Setup setup);
  Isolate(const Isolate&) = delete;
  Isolate& operator=(const Isolate&) = delete;

  /// No value of the evaluation's may be left outside, but in a Frozen or the record of a gradient.
  ~Isolate();

  [[nodiscard]] Environment& environment() { return environment_; }
  [[nodiscard]] Loans& loans() { return loans_; }

  Awaitable<> step(const Work& work);
  Awaitable<Value> run(ProgramPtr program, RunOptions options = {});

  // These three are for steps.
  Value value_of(const Input& input);
  void declare(Name name, Value value) { scope_->declare(name).value = std::move(value); }
  ricci::Value publish(const Value& result, const Resolved& program);

  /// Lets go of all the variables.
  void clear();

 private:
  /// Variables that are fetched once each, over others.
  class Layer final : public IVars {
   public:
    using Fetch = std::function<std::optional<Value>(Name)>;
    using List = std::function<void(std::vector<std::string_view>&)>;

    /// `next` is the Layer among those below, if there is one.
    Layer(IVars& below, Layer* next, Fetch fetch, List list)
        : below_(below), next_(next), fetch_(std::move(fetch)), list_(std::move(list)) {}

    const Value* find(Name name) override;
    const Value* find_callable(Name name) override;
    const Value* find_changeable(Name name) override;
    void list(std::vector<std::string_view>& names) override;

    const Value* find_here(Name name);
    void clear();

   private:
    IVars& below_;
    Layer* next_;
    Fetch fetch_;
    List list_;
    boost::unordered_flat_map<Name, const Value*> known_;
    std::deque<Value> values_;
  };

  struct Answer {
    std::optional<Input> input;
    std::exception_ptr failure;
  };

  Snapshot::TensorSource lender();
  std::optional<Value> fetch_from_caller(Name name);
  void list_session(std::vector<std::string_view>& names) const;
  void list_caller(std::vector<std::string_view>& names);

  const Course& course_;
  Snapshot snapshot_;
  std::shared_ptr<const ricci::IVars> variables_;
  Loans loans_;  // Ends after all that could hold a loan.
  Environment environment_;
  Context* context_ = nullptr;                       // Of the step that is running.
  boost::unordered_flat_map<Name, Answer> answers_;  // The caller is not asked again for a step's rerun.
  std::vector<std::string> caller_names_;
  ClosureCopies closures_;
  Layer session_layer_;
  AmbitoPtr top_;  // Where the session's functions look names up, and where what they import goes.
  Layer caller_layer_;
  AmbitoPtr scope_;
};

}  // namespace ricci::core
