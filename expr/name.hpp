#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

namespace ricci::core {

/// An interned identifier: two names from one NameTable are equal when they are the same pointer.
class Name {
 public:
  Name() = default;

  [[nodiscard]] std::string_view text() const { return text_ != nullptr ? *text_ : std::string_view(); }
  explicit operator bool() const { return text_ != nullptr; }
  bool operator==(const Name&) const = default;

  friend std::size_t hash_value(Name name) { return std::hash<const std::string*>()(name.text_); }

 private:
  friend class NameTable;
  explicit Name(const std::string* text) : text_(text) {}

  const std::string* text_ = nullptr;
};

/// Owns the text of names, so it must outlive them. Thread-safe.
class NameTable {
 public:
  Name intern(std::string_view text) {
    const std::lock_guard lock(mutex_);
    const auto found = texts_.find(text);
    return Name(&*(found != texts_.end() ? found : texts_.emplace(text).first));
  }

 private:
  std::mutex mutex_;
  std::set<std::string, std::less<>> texts_;
};

}  // namespace ricci::core
