#include "algebra/shared_library.hpp"

#include <dlfcn.h>

#include "algebra/error.hpp"

namespace ricci::core {

SharedLibrary::SharedLibrary(const std::string& path, std::string_view purpose)
    : purpose_(purpose), handle_(dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) {
    fail(ErrorKind::device, "{}: {}", purpose_, dlerror());
  }
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) {
    fail(ErrorKind::device, "{}: the installed version lacks {}", purpose_, name);
  }
  return address;
}

}  // namespace ricci::core
