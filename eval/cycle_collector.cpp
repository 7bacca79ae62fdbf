#include "eval/cycle_collector.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <limits>

#include "algebra/primitive.hpp"
#include "eval/containers.hpp"

namespace ricci::core {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// The ended scopes, closures and containers reachable from some scopes, with who holds whom.
class Trial {
 public:
  /// The caller's own pointer is the one reference to `scope` that does not count.
  void add_root(const AmbitoPtr& scope) { --objects_[number_of(scope, scope.get())].outside_references; }

  /// False if it gave up, having looked at `most_values` or met `most_objects`.
  bool explore(std::size_t most_values = unlimited, std::size_t most_objects = unlimited) {
    for (std::size_t next = 0; next < objects_.size(); ++next) {
      objects_[next].first_edge = edges_.size();
      std::visit([&](auto* object) { follow(*object, most_values); }, Pointer(objects_[next].pointer));
      objects_[next].end_edge = edges_.size();
      if (walked_ > most_values || objects_.size() > most_objects) {
        return false;
      }
    }
    return true;
  }

  /// Empties every scope that nothing outside can reach.
  std::vector<Value> release_garbage() {
    std::vector<std::size_t> reached;
    for (std::size_t number = 0; number < objects_.size(); ++number) {
      if (objects_[number].outside_references > 0) {
        reached.push_back(number);
      }
    }
    while (!reached.empty()) {
      Object& object = objects_[reached.back()];
      reached.pop_back();
      if (!std::exchange(object.alive, true)) {
        reached.insert(reached.end(), edges_.data() + object.first_edge, edges_.data() + object.end_edge);
      }
    }
    std::vector<Value> garbage;
    for (const Object& object : objects_) {
      if (!object.alive && std::holds_alternative<Ambito*>(object.pointer)) {
        std::get<Ambito*>(object.pointer)->release_into(garbage);
      }
    }
    return garbage;
  }

  [[nodiscard]] std::size_t walked() const { return walked_; }

 private:
  using Pointer = std::variant<Ambito*, Closure*, Tuple*>;

  struct Object {
    Pointer pointer;
    long outside_references = 0;
    std::size_t first_edge = 0;
    std::size_t end_edge = 0;
    bool alive = false;
  };

  template <class T>
  std::size_t number_of(const std::shared_ptr<T>& owner, Pointer pointer) {
    const auto [found, added] = numbers_.try_emplace(owner.get(), objects_.size());
    if (added) {
      objects_.push_back({pointer, owner.use_count()});
    }
    return found->second;
  }

  template <class T>
  void add_edge(const std::shared_ptr<T>& owner, Pointer pointer) {
    edges_.push_back(number_of(owner, pointer));
    --objects_[edges_.back()].outside_references;
  }

  void add_scope(const AmbitoPtr& scope) {
    if (scope && scope->ended()) {
      add_edge(scope, scope.get());
    }
  }

  void add_value(const Value& value) {
    if (const auto* closure = value.get_if<ClosurePtr>()) {
      add_edge(*closure, closure->get());
    } else if (const auto* tuple = value.get_if<TuplePtr>()) {
      add_edge(*tuple, tuple->get());
    } else if (const auto* dict = value.get_if<DictPtr>()) {
      add_edge(*dict, members_of(value));
    }
  }

  void follow(Ambito& scope, std::size_t /*most_values*/) {
    walked_ += scope.variables().size() + 1;
    add_scope(scope.parent());
    for (const Ambito::Variable& variable : scope.variables()) {
      if (variable.value) {
        add_value(*variable.value);
      }
    }
  }

  void follow(const Closure& closure, std::size_t /*most_values*/) {
    ++walked_;
    add_scope(closure.scope);
    if (closure.defaults) {
      add_edge(closure.defaults, closure.defaults.get());
    }
  }

  void follow(const Tuple& members, std::size_t most_values) {
    walked_ += members.size();
    if (walked_ <= most_values) {
      std::ranges::for_each(members.items(), [&](const Value& member) { add_value(member); });
    }
  }

  std::vector<Object> objects_;
  std::vector<std::size_t> edges_;
  boost::unordered_flat_map<const void*, std::size_t> numbers_;
  std::size_t walked_ = 0;
};

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): it takes over the caller's reference.
void CycleCollector::end_scope(AmbitoPtr scope) {
  // A longer walk at the end of every scope could make a linear program quadratic.
  constexpr std::size_t most_values = 128;
  constexpr std::size_t most_objects = 12;
  scope->end();
  if (scope.use_count() == 1) {
    return;
  }
  watched_.push_back(scope);  // First, in case the trial runs out of memory.
  Trial trial;
  trial.add_root(scope);
  if (trial.explore(most_values, most_objects)) {
    trial.release_garbage();
  }
  if (scope.use_count() == 1) {
    watched_.pop_back();
  }
}

void CycleCollector::check_growth() {
  constexpr std::size_t least_growth = std::size_t{1} << 20;
  constexpr std::size_t bytes_per_value = 64;
  constexpr std::size_t least_new_scopes = 1'000;
  lowest_live_ = std::min(lowest_live_, budget_->live());
  if (budget_->live() - lowest_live_ > least_growth + walked_ * bytes_per_value ||
      watched_.size() - survivors_ > least_new_scopes + walked_) {
    collect();
  }
}

bool CycleCollector::collect() {
  const std::size_t live_before = budget_->live();
  {
    Trial trial;
    for (const std::weak_ptr<Ambito>& weak : watched_) {
      // The pointer dies before the walk, which counts references; nothing else can free the scope meanwhile.
      if (const AmbitoPtr scope = weak.lock()) {
        trial.add_root(scope);
      }
    }
    trial.explore();
    trial.release_garbage();
    walked_ = trial.walked();
  }
  std::erase_if(watched_, [](const std::weak_ptr<Ambito>& weak) { return weak.expired(); });
  survivors_ = watched_.size();
  lowest_live_ = budget_->live();
  return lowest_live_ < live_before;
}

}  // namespace ricci::core
