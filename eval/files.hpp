#pragma once

#include <filesystem>
#include <stop_token>

#include "algebra/array.hpp"
#include "eval/table_options.hpp"

namespace ricci::core {

/// The data files of a host. Each function fails with a file error where programs may not use files.
class IFiles {
 public:
  virtual ~IFiles() = default;

  virtual Array load(const std::filesystem::path& path, const TableOptions& options,
                     const std::stop_token& stop) = 0;
  virtual void save(const std::filesystem::path& path, const Array& array, const std::stop_token& stop) = 0;
};

}  // namespace ricci::core
