#include "eval/quick/record.hpp"

namespace ricci::core::quick {

Record::Record(Routine& of, Value& unbound)
    : routine(&of),
      homes(of.places.size()),
      loops(of.loops.size()),
      temporaries_(of.temporaries),
      table_(of.places.size() + of.temporaries, &unbound) {
  slots = table_.data() + of.places.size();
  for (std::size_t index = 0; index < temporaries_.size(); ++index) {
    slots[index] = held.emplace_back(&temporaries_[index]);
  }
  for (const std::uint16_t around : of.parents) {
    scopes.push_back(std::make_shared<Ambito>(scopes.empty() ? AmbitoPtr() : scopes[around]));
  }
  // Declaring moves a scope's variables, so their addresses are taken afterwards.
  for (const Place& place : of.places) {
    if (place.kind == Place::Kind::declared || place.kind == Place::Kind::own) {
      scopes[place.scope]->declare(place.name);
    }
  }
  for (std::size_t index = 0; index < of.places.size(); ++index) {
    Place& place = of.places[index];
    const auto slot = static_cast<Slot>(-1 - static_cast<Slot>(index));
    if (place.kind == Place::Kind::constant) {
      slots[slot] = &place.constant;
    } else if (place.kind != Place::Kind::outer) {
      homes[index] = &scopes[place.scope]->declare(place.name);
    }
    if (place.kind == Place::Kind::declared) {
      slots[slot] = held.emplace_back(&homes[index]->value.emplace());
    } else if (place.kind == Place::Kind::own) {
      own.push_back(slot);
    }
  }
}

void Record::unbind_outer(Value& unbound) const {
  Value** slot = slots;
  for (const Place& place : routine->places) {
    --slot;
    if (place.kind == Place::Kind::outer) {
      *slot = &unbound;
    }
  }
}

}  // namespace ricci::core::quick
