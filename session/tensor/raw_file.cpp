#include "ricci/raw_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "algebra/array_algebra.hpp"
#include "session/io/elements.hpp"
#include "session/io/files.hpp"
#include "session/tensor/handle.hpp"
#include "session/tensor/views.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci {
namespace {

struct stat status_of(const core::Descriptor& descriptor) {
  struct stat status {};
  if (fstat(descriptor.get(), &status) != 0) {
    core::fail_with_errno();
  }
  return status;
}

/// Repeats `transfer(done)`, a pread or pwrite, until it has moved `count` bytes or moves none. Gives how
/// many.
template <class Transfer>
std::size_t transfer_all(std::size_t count, const Transfer& transfer) {
  std::size_t done = 0;
  for (ssize_t moved = 1; done < count && moved != 0; done += std::max<ssize_t>(moved, 0)) {
    moved = transfer(done);
    if (moved < 0 && errno != EINTR) {
      core::fail_with_errno();
    }
  }
  return done;
}

class Reader final : public core::IByteSource {
 public:
  Reader(const core::Descriptor& descriptor, std::int64_t position)
      : descriptor_(descriptor), position_(position) {}

  [[nodiscard]] std::optional<std::size_t> remaining() const override {
    return std::max<std::int64_t>(0, status_of(descriptor_).st_size - position_);
  }

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = transfer_all(buffer.size(), [&](std::size_t done) {
      return pread(descriptor_.get(), buffer.data() + done, buffer.size() - done, position_ + done);
    });
    position_ += count;
    return count;
  }

 private:
  const core::Descriptor& descriptor_;
  std::int64_t position_;
};

}  // namespace

struct RawFile::State {
  [[nodiscard]] core::Array peek(DType dtype, const core::Shape& shape) const {
    return core::naming_the_file("read", path, [&] {
      Reader reader(descriptor, position);
      return core::read_elements(reader, {dtype, shape}, core::Workbench::trunk()->algebra({}).allocator());
    });
  }

  std::filesystem::path path;
  bool is_writable = false;
  core::Descriptor descriptor;
  std::int64_t position = 0;
};

RawFile::RawFile(const std::filesystem::path& path, Mode mode) : state_(std::make_unique<State>()) {
  state_->path = path;
  state_->is_writable = mode != Mode::read;
  core::naming_the_file("open", path, [&] {
    constexpr mode_t as_the_umask_allows = 0666;
    const int flags = mode == Mode::read ? O_RDONLY : O_RDWR | O_CREAT | (mode == Mode::write ? O_TRUNC : 0);
    core::check_name(path);
    if (!state_->descriptor.open(path, flags, as_the_umask_allows)) {
      core::fail_with_errno();
    }
    if (!S_ISREG(status_of(state_->descriptor).st_mode)) {
      core::fail(Error::Kind::file, "it is not a regular file");
    }
  });
}

RawFile::RawFile(RawFile&& other) noexcept = default;
RawFile& RawFile::operator=(RawFile&& other) noexcept = default;
RawFile::~RawFile() = default;

RawFile::State& RawFile::state() const {
  if (!state_) {
    core::fail(Error::Kind::file, "the file is closed");
  }
  return *state_;
}

Tensor RawFile::read(DType dtype, const Extents& shape) {
  core::Array elements = state().peek(dtype, core::shape_of(shape));
  state().position += elements.bytes();
  return core::make_tensor(core::share({std::move(elements), {}}));
}

void RawFile::read(const Tensor& target) {
  const core::TensorDataPtr data = core::data_of(target);
  const core::Array elements = state().peek(data->array.dtype, data->array.shape());
  data->note_write();
  core::Workbench::trunk()->algebra(data->device).upload(elements, data->array, {});
  state().position += elements.bytes();
}

void RawFile::write(const Tensor& tensor) {
  State& file = state();
  const core::TensorDataPtr data = core::data_of(tensor);
  const core::Array dense = core::Workbench::trunk()->algebra(data->device).to_host(data->array, {});
  core::naming_the_file("write", file.path, [&] {
    if (!file.is_writable) {
      core::fail(Error::Kind::file, "it is open only for reading");
    }
    const std::string_view bytes = core::bytes_of(dense);
    file.position += transfer_all(bytes.size(), [&](std::size_t done) {
      return pwrite(file.descriptor.get(), bytes.data() + done, bytes.size() - done, file.position + done);
    });
  });
}

void RawFile::seek(std::int64_t offset, Origin origin) {
  const std::int64_t base = origin == Origin::start ? 0 : origin == Origin::current ? position() : size();
  State& file = state();
  core::naming_the_file("seek in", file.path, [&] {
    if (offset < -base || offset > std::numeric_limits<std::int64_t>::max() - base) {
      core::fail(Error::Kind::file, "no position is {} bytes from byte {}", offset, base);
    }
  });
  file.position = base + offset;
}

std::int64_t RawFile::position() const {
  return state().position;
}

std::int64_t RawFile::size() const {
  const State& file = state();
  return core::naming_the_file("measure", file.path, [&] { return status_of(file.descriptor).st_size; });
}

void RawFile::close() {
  if (const std::unique_ptr<State> file = std::move(state_)) {
    core::naming_the_file("close", file->path, [&] { file->descriptor.close(); });
  }
}

}  // namespace ricci
