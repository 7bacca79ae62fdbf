#pragma once

#include <string>
#include <string_view>

namespace ricci::core {

/// A library opened on first need. It is never closed, since its threads and objects may outlive any owner.
class SharedLibrary {
 public:
  /// Fails with a device error that starts with `purpose`.
  SharedLibrary(const std::string& path, std::string_view purpose);

  template <class Pointer>
  [[nodiscard]] Pointer function(const char* name) const {
    return reinterpret_cast<Pointer>(symbol(name));
  }

  template <class Pointer>
  void bind(Pointer& pointer, const char* name) const {
    pointer = function<Pointer>(name);
  }

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  std::string purpose_;
  void* handle_;
};

}  // namespace ricci::core
