#include "backends/cuda/disk_cache.hpp"

#include <boost/test/unit_test.hpp>
#include <chrono>

#include "tests/support/temporary_folder.hpp"

namespace ricci::test {
namespace {

namespace fs = std::filesystem;
using core::cuda::DiskCache;

std::string only_entry(const TemporaryFolder& folder) {
  BOOST_TEST_REQUIRE(folder.entry_count() == 1);
  return fs::directory_iterator(folder.path())->path().filename();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(disk_cache, TemporaryFolder)

BOOST_AUTO_TEST_CASE(another_cache_on_the_folder_finds_a_value_by_its_key_alone) {
  const std::string value("a\0\n\xff", 4);
  DiskCache(path() / "new/folder").store("key", value);
  const DiskCache cache(path() / "new/folder");
  BOOST_TEST(cache.find("key").value() == value);
  BOOST_TEST(!cache.find("ke"));
  BOOST_TEST(!cache.find("other"));
}

BOOST_AUTO_TEST_CASE(the_entry_of_another_key_is_a_miss) {
  TemporaryFolder other;
  DiskCache(other.path()).store("two", "value");
  DiskCache cache(path());
  cache.store("one", "value");
  write(only_entry(*this), other.read(only_entry(other)));
  BOOST_TEST(!cache.find("one"));
}

BOOST_AUTO_TEST_CASE(a_damaged_or_cut_short_entry_is_a_miss_until_it_is_replaced) {
  DiskCache cache(path());
  cache.store("key", "value");
  const std::string name = only_entry(*this);
  const std::string whole = read(name);
  for (std::size_t place = 0; place < whole.size(); ++place) {
    write(name, whole.substr(0, place));
    BOOST_TEST(!cache.find("key"), "cut at " << place);
    std::string damaged = whole;
    damaged[place] ^= 1;
    write(name, damaged);
    BOOST_TEST(!cache.find("key"), "damaged at " << place);
  }
  cache.store("key", "fresh");
  BOOST_TEST(cache.find("key").value() == "fresh");
  BOOST_TEST(entry_count() == 1);
}

// Permissions would not stop root, but nobody can make a folder under a file.
BOOST_AUTO_TEST_CASE(an_unwritable_folder_or_none_caches_nothing) {
  for (const fs::path& folder : {write("file", "text") / "cache", fs::path()}) {
    DiskCache cache(folder);
    cache.store("key", "value");
    BOOST_TEST(!cache.find("key"));
  }
  BOOST_TEST(read(only_entry(*this)) == "text");
}

BOOST_AUTO_TEST_CASE(trimming_removes_the_oldest_entries_and_no_other_file) {
  constexpr int count = 30;
  const std::string value(1000, 'v');
  write("notes.txt", value);
  DiskCache cache(path(), 10 * value.size());
  for (int number = 0; number < count; ++number) {
    for (const fs::directory_entry& file : fs::directory_iterator(path())) {
      fs::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
    }
    cache.store(std::to_string(number), value);
    BOOST_TEST(entry_count() <= 10);
  }
  const std::ptrdiff_t kept = entry_count() - 1;
  BOOST_TEST(kept >= 4);
  for (int number = 0; number < count; ++number) {
    BOOST_TEST(cache.find(std::to_string(number)).has_value() == (number >= count - kept), number);
  }
  BOOST_TEST(read("notes.txt") == value);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
