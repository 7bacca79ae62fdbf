#include "session/io/npz.hpp"

#include <deque>
#include <set>

#include "session/io/elements.hpp"
#include "session/io/npy.hpp"
#include "session/io/zip.hpp"

namespace ricci::core {
namespace {

constexpr std::string_view suffix = ".npy";

/// Folders, and the notes that macOS adds to an archive.
bool holds_no_tensor(const ZipMember& member) {
  return (member.name.ends_with('/') && member.size == 0) || member.name.starts_with("__MACOSX/");
}

std::string_view key_of(const ZipMember& member) {
  return member.name.substr(0, member.name.size() - (member.name.ends_with(suffix) ? suffix.size() : 0));
}

/// Finds a repeated key, or more bytes than the budget has room for, before anything is inflated.
void check_directory(const ZipReader& archive, const BudgetPtr& budget, const std::stop_token& stop) {
  Charge trial(budget, 0);
  std::set<std::string_view> keys;
  for (std::size_t index = 0; index < archive.count(); ++index) {
    throw_if_stopped(stop);
    const ZipMember member = archive.member(index);
    trial.resize(trial.bytes() + Entry::overhead_bytes + member.size);
    if (!holds_no_tensor(member) && !keys.insert(key_of(member)).second) {
      fail(ErrorKind::file, "it holds the key {} twice", quote_key(key_of(member)));
    }
  }
}

}  // namespace

Entries read_npz(InputFile& file, Allocator& allocator) {
  const ZipReader archive(file);
  check_directory(archive, allocator.budget(), file.stop());
  Entries entries;
  for (std::size_t index = 0; index < archive.count(); ++index) {
    const ZipMember member = archive.member(index);
    if (holds_no_tensor(member)) {
      continue;
    }
    naming_the_entry(key_of(member), [&] {
      ZipStream stream(archive, index);
      entries.push_back({std::string(key_of(member)), read_npy(stream, allocator)});
      stream.finish();
    });
  }
  return entries;
}

void write_npz(OutputFile& file, const Entries& entries) {
  std::deque<std::string> preambles;  // They stay where they are as more are added.
  ZipWriter archive(file);
  for (const Entry& entry : entries) {
    throw_if_stopped(file.stop());
    naming_the_entry(entry.key, [&] {
      archive.add(entry.key + std::string(suffix), preambles.emplace_back(npy_preamble(entry.array)),
                  bytes_of(entry.array));
    });
  }
  archive.finish();
}

}  // namespace ricci::core
