#pragma once

#include <filesystem>

#include "algebra/array.hpp"
#include "eval/context.hpp"
#include "eval/table_options.hpp"
#include "eval/value.hpp"

namespace ricci::core {

/// Where the elements lie in a file that has no header.
struct RawLayout {
  DType dtype = DType::float64;
  Shape shape;  ///< One extent may be -1, for as many as the file holds.
  std::size_t offset = 0;
};

/// The data files of a host, as the built-ins of the same names. Each may take long.
class IFiles {
 public:
  virtual ~IFiles() = default;

  virtual Value load(Context& context, const std::filesystem::path& path, const TableOptions& options) = 0;
  virtual Value load_table(Context& context, const std::filesystem::path& path,
                           const TableOptions& options) = 0;
  virtual Value load_raw(Context& context, const std::filesystem::path& path, const RawLayout& layout) = 0;
  virtual void save(Context& context, const std::filesystem::path& path, const Value& value) = 0;
  virtual void save_raw(Context& context, const std::filesystem::path& path, const Value& value) = 0;

  /// As `save`, leaves the old file whole if it fails.
  virtual void save_text(Context& context, const std::filesystem::path& path, std::string_view text) = 0;

  /// What `save` would write to a .png file, for a dense array on the host.
  virtual std::string png_bytes(Context& context, const Array& image) = 0;
};

}  // namespace ricci::core
