#include "eval/ambito.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

namespace ricci::core {
namespace {

// Comparing this many pointers is as quick as hashing one.
constexpr std::size_t max_unindexed = 12;

}  // namespace

struct Ambito::Index {
  boost::unordered_flat_map<Name, std::size_t> positions;
};

Ambito::Ambito(IVars& outside) : outside_(&outside) {}

Ambito::Ambito(std::shared_ptr<Ambito> parent) : parent_(std::move(parent)) {}

Ambito::~Ambito() {
  // Unlinks the enclosing scopes that die with this one, so that a long chain does not recurse.
  while (parent_.use_count() == 1) {
    parent_ = std::shared_ptr(std::move(parent_->parent_));
  }
}

Ambito::Variable* Ambito::find_here(Name name) {
  if (index_) {
    const auto found = index_->positions.find(name);
    return found == index_->positions.end() ? nullptr : &variables_[found->second];
  }
  for (Variable& variable : variables_) {
    if (variable.name == name) {
      return &variable;
    }
  }
  return nullptr;
}

const Value* Ambito::find(Name name) {
  for (Ambito* scope = this;; scope = scope->parent_.get()) {
    const Variable* variable = scope->find_here(name);
    if (variable != nullptr && variable->value) {
      return &*variable->value;
    }
    if (!scope->parent_) {
      return scope->outside_->find(name);
    }
    if (variable != nullptr) {
      return nullptr;
    }
  }
}

const Value* Ambito::find_callable(Name name) {
  for (Ambito* scope = this;; scope = scope->parent_.get()) {
    const Variable* variable = scope->find_here(name);
    if (variable != nullptr && variable->value && variable->value->is_callable()) {
      return &*variable->value;
    }
    if (!scope->parent_) {
      return scope->outside_->find_callable(name);
    }
  }
}

Ambito::Variable* Ambito::take_over(Name name) {
  const Value* value = outside_ != nullptr ? outside_->find_changeable(name) : nullptr;
  if (value == nullptr) {
    return nullptr;
  }
  Variable& variable = declare(name);
  variable.value = *value;
  return &variable;
}

Ambito::Variable* Ambito::find_within(Name name, const Ambito& last) {
  for (Ambito* scope = this;; scope = scope->parent_.get()) {
    Variable* variable = scope->find_here(name);
    if (variable != nullptr || scope == &last) {
      return variable;
    }
  }
}

bool Ambito::is_local(Name name) {
  for (Ambito* scope = this; scope->parent_; scope = scope->parent_.get()) {
    if (scope->find_here(name) != nullptr) {
      return true;
    }
  }
  return false;
}

void Ambito::list(std::vector<std::string_view>& names) {
  for (const Ambito* scope = this; scope != nullptr; scope = scope->parent_.get()) {
    for (const Variable& variable : scope->variables_) {
      if (variable.value) {
        names.push_back(variable.name.text());
      }
    }
    if (scope->outside_ != nullptr) {
      scope->outside_->list(names);
    }
  }
}

Ambito::Variable& Ambito::declare(Name name) {
  if (Variable* variable = find_here(name)) {
    return *variable;
  }
  variables_.push_back({name, std::nullopt});
  if (variables_.size() > max_unindexed) {
    if (!index_) {
      index_ = std::make_unique<Index>();
    }
    for (std::size_t position = index_->positions.size(); position < variables_.size(); ++position) {
      index_->positions.emplace(variables_[position].name, position);
    }
  }
  return variables_.back();
}

void Ambito::release_into(std::vector<Value>& out) {
  for (Variable& variable : variables_) {
    if (variable.value) {
      out.push_back(*std::exchange(variable.value, std::nullopt));
    }
  }
}

}  // namespace ricci::core
