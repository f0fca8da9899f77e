// What every BlobStore must do. An adapter joins by adding its rig at the end.
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>

#include "adapters/directory/directory_store.h"
#include "base/crypto.h"
#include "service/wiring.h"
#include "support/clouds.h"
#include "support/helpers.h"

namespace aid::test {
namespace {

// An empty store, and a way into it behind the adapter's back.
struct Rig : Interface {
  virtual void overwrite(const BlobKey& key, std::string_view bytes) = 0;
  [[nodiscard]] virtual std::ptrdiff_t object_count() const = 0;

  std::unique_ptr<BlobStore> store;
};

class BlobStoreContract : public ::testing::TestWithParam<std::unique_ptr<Rig> (*)()> {
 public:
  [[nodiscard]] std::unique_ptr<BlobWriter> write(std::string_view bytes) const {
    auto writer = must(rig->store->create(key));
    for (std::size_t at = 0; at < bytes.size(); at += 50'000) {
      must(writer->append(bytes.substr(at, 50'000)));
    }
    return writer;
  }
  [[nodiscard]] std::unique_ptr<BlobReader> open() const { return must(rig->store->open(key)); }

  std::unique_ptr<Rig> rig = GetParam()();
  BlobKey key{.workspace = WorkspaceId::generate(), .blob = BlobId::generate()};

 protected:
  void SetUp() override {
    if (!rig) {
      GTEST_SKIP() << "SeaweedFS is not installed";
    }
  }
};

TEST_P(BlobStoreContract, GivesBackExactlyTheBytesUnderTheirGeneration) {
  for (const std::size_t size : {0, 1, 65'536, 11'000'001}) {
    key.blob = BlobId::generate();
    const std::string bytes = random_bytes(size);
    const std::string generation = must(write(bytes)->commit());
    const auto reader = open();
    EXPECT_EQ(reader->size(), size);
    EXPECT_EQ(reader->generation(), generation);
    EXPECT_TRUE(must(read_all(*reader)) == bytes) << size;
  }
}

TEST_P(BlobStoreContract, ReadsFromAnyOffset) {
  must(write("0123456789")->commit());
  const auto reader = open();
  reader->seek(7);
  EXPECT_EQ(must(read_all(*reader)), "789");
  reader->seek(0);
  EXPECT_EQ(must(read_all(*reader)), "0123456789");
}

TEST_P(BlobStoreContract, UncommittedBlobIsInvisibleAndLeavesNothing) {
  auto writer = write("half");
  EXPECT_EQ(code_of(rig->store->open(key)), "blob_missing");
  writer.reset();
  EXPECT_EQ(rig->object_count(), 0);
}

TEST_P(BlobStoreContract, NeverReplacesABlob) {
  must(write("first")->commit());
  const auto late = write("second");
  EXPECT_EQ(code_of(late->commit()), "blob_exists");
  late->retract();
  EXPECT_EQ(must(read_all(*open())), "first");
}

TEST_P(BlobStoreContract, NeverReplacesABlobThatComesInParts) {
  const std::string first = random_bytes(9'000'000);
  const auto early = write(first);
  const auto late = write(random_bytes(first.size()));
  must(early->commit());
  EXPECT_FALSE(late->commit());
  EXPECT_TRUE(must(read_all(*open())) == first);
}

TEST_P(BlobStoreContract, GivesTheSameBytesAsAFileThatCannotBeWritten) {
  for (const std::size_t size : {10, 9'000'000}) {
    key.blob = BlobId::generate();
    const std::string bytes = random_bytes(size);
    must(write(bytes)->commit());
    const auto reader = open();
    const Descriptor& file = *must(reader->file(Deadline::after(std::chrono::minutes(1))));
    std::string copy(size + 1, '\0');
    copy.resize(pread(file.get(), copy.data(), copy.size(), 0));
    EXPECT_TRUE(copy == bytes);
    EXPECT_FALSE(write_all(file, "a"));
    EXPECT_TRUE(must(read_all(*reader)) == bytes);
  }
}

TEST_P(BlobStoreContract, RetractRemovesACommittedBlob) {
  const auto writer = write("bytes");
  must(writer->commit());
  EXPECT_EQ(rig->object_count(), 1);
  writer->retract();
  EXPECT_EQ(rig->object_count(), 0);
}

TEST_P(BlobStoreContract, ReaderNeverYieldsAnotherGenerationsBytes) {
  const std::string generation = must(write("scanned")->commit());
  const auto reader = open();
  rig->overwrite(key, "swapped");
  EXPECT_EQ(read_all(*reader).value_or("scanned"), "scanned");
  EXPECT_NE(open()->generation(), generation);
}

TEST_P(BlobStoreContract, ListsEachBlobOnceInBoundedPages) {
  std::map<std::string, std::string> expected;
  for (int i = 0; i < 1100; ++i) {
    key = {.workspace = i % 400 == 0 ? WorkspaceId::generate() : key.workspace,
           .blob = BlobId::generate()};
    expected[key.text()] = must(write("four")->commit());
  }
  key.blob = BlobId::generate();
  const auto unfinished = write("half");

  std::map<std::string, std::string> listed;
  for (const auto listing = rig->store->list(); !listing->is_done();) {
    const auto page = must(listing->next_page());
    EXPECT_LE(page.size(), 1000);
    for (const ListedBlob& blob : page) {
      EXPECT_TRUE(listed.emplace(blob.key, blob.generation).second);
      EXPECT_EQ(blob.size, 4);
    }
  }
  EXPECT_EQ(listed, expected);
}

TEST_P(BlobStoreContract, RemovesOnlyTheGenerationThatWasListed) {
  const auto list_it = [&] { return must(rig->store->list()->next_page()).at(0); };
  must(write("listed")->commit());
  const ListedBlob stale = list_it();
  rig->overwrite(key, "newer!");
  EXPECT_EQ(code_of(rig->store->remove(stale)), "blob_changed");
  const ListedBlob current = list_it();
  EXPECT_EQ(code_of(rig->store->remove(current)), "ok");
  // S3 does not say whether there was one.
  const auto again = rig->store->remove(current);
  EXPECT_TRUE(again || again.error().fault == Fault::kNotFound ||
              again.error().fault == Fault::kConflict);
  EXPECT_EQ(rig->object_count(), 0);
}

TEST_P(BlobStoreContract, ErasesWhateverIsThereAndCanBeRepeated) {
  must(write("first")->commit());
  rig->overwrite(key, "newer!");
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_FALSE(must(rig->store->erase(key)).has_value());
    EXPECT_EQ(rig->object_count(), 0);
  }
}

struct DirectoryRig final : Rig {
  DirectoryRig() { store = must(adapters::open_directory_store(folder.path())); }

  void overwrite(const BlobKey& key, std::string_view bytes) override {
    namespace fs = std::filesystem;
    const fs::path path = fs::path(folder.path()) / key.text();
    const auto written = fs::last_write_time(path);
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
    // File times move in ticks of some milliseconds.
    do {
      std::ofstream(path) << bytes;
    } while (fs::last_write_time(path) == written);
    // As a careful tamperer or a copy tool would.
    fs::last_write_time(path, written);
  }
  [[nodiscard]] std::ptrdiff_t object_count() const override { return folder.file_count(); }

  TemporaryFolder folder;
};

INSTANTIATE_TEST_SUITE_P(Directory, BlobStoreContract,
                         ::testing::Values(+[]() -> std::unique_ptr<Rig> {
                           return std::make_unique<DirectoryRig>();
                         }));

struct ObjectRig final : Rig {
  explicit ObjectRig(const Settings& settings) {
    store = must(service::provision_blob_store(settings));
  }

  void overwrite(const BlobKey& key, std::string_view bytes) override {
    must(store->remove({.key = key.text(), .generation = must(store->open(key))->generation()}));
    const auto writer = must(store->create(key));
    must(writer->append(bytes));
    must(writer->commit());
  }
  [[nodiscard]] std::ptrdiff_t object_count() const override {
    return std::ssize(must(store->list()->next_page()));
  }
};

std::unique_ptr<Rig> azure_rig() {
  return std::make_unique<ObjectRig>(azurite_settings());
}

std::unique_ptr<Rig> s3_rig() {
  const auto settings = seaweedfs_settings();
  return settings ? std::make_unique<ObjectRig>(*settings) : nullptr;
}

INSTANTIATE_TEST_SUITE_P(Azure, BlobStoreContract, ::testing::Values(azure_rig));
INSTANTIATE_TEST_SUITE_P(S3, BlobStoreContract, ::testing::Values(s3_rig));

}  // namespace
}  // namespace aid::test
