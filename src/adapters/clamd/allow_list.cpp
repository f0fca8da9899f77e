#include "adapters/clamd/allow_list.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <openssl/evp.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>
#include <vector>

#include "base/encoding.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "contracts/tar.h"

namespace aid::adapters::clamd {
namespace {

namespace fs = std::filesystem;

bool is_list(std::string_view name) {
  return name.ends_with(".fp") || name.ends_with(".sfp");
}

bool is_database(std::string_view name) {
  return name.ends_with(".cvd") || name.ends_with(".cld") || name.ends_with(".cud");
}

// A database is a header of 512 bytes and then a tar archive, which may be compressed.
std::string lists_in_database(const fs::path& path) {
  constexpr std::uint64_t kLargestList = 64 * kMiB;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return {};
  }
  lseek(file, kTarBlock, SEEK_SET);
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> archive(gzdopen(file, "rb"), gzclose);
  std::string lists;
  std::string header(kTarBlock, '\0');
  while (archive && gzfread(header.data(), header.size(), 1, archive.get()) == 1) {
    const std::string_view digits = trim(std::string_view(header).substr(124, 12));
    std::uint64_t size = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), size, 8);
    std::string list(is_list(cut(header, '\0').first) ? std::min(size, kLargestList) : 0, '\0');
    list.resize(gzfread(list.data(), 1, list.size(), archive.get()));
    gzseek(archive.get(), static_cast<z_off_t>(size + tar_padding(size).size() - list.size()),
           SEEK_CUR);
    lists += list + '\n';
  }
  return lists;
}

std::string lists_in(const fs::path& path) {
  if (is_database(path.native())) {
    return lists_in_database(path);
  }
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Result<std::vector<std::string>> digests_of(SizedStream& content) {
  using Context = std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)>;
  std::vector<Context> contexts;
  for (const EVP_MD* algorithm : {EVP_md5(), EVP_sha1(), EVP_sha256()}) {
    // A system may forbid the first two.
    if (Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
        EVP_DigestInit(context.get(), algorithm) == 1) {
      contexts.push_back(std::move(context));
    }
  }
  AID_TRY(read_to_end(content, [&](std::string_view piece) {
    for (const Context& context : contexts) {
      EVP_DigestUpdate(context.get(), piece.data(), piece.size());
    }
  }));
  std::vector<std::string> digests;
  for (const Context& context : contexts) {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    EVP_DigestFinal(context.get(), digest.data(), &size);
    digests.push_back(to_hex({reinterpret_cast<const char*>(digest.data()), size}));
  }
  return digests;
}

}  // namespace

Result<bool> AllowList::has(SizedStream& content) {
  AID_LET(digests, digests_of(content));
  const std::lock_guard lock(mutex_);
  refresh();
  return std::ranges::any_of(digests, [&](const std::string& digest) {
    return entries_.contains(fmt::format("{}:{}", digest, content.size())) ||
           entries_.contains(digest + ":*");
  });
}

void AllowList::refresh() {
  std::vector<fs::path> paths;
  std::string stamp;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (const fs::path& path = entry->path();
        is_list(path.native()) || is_database(path.native())) {
      std::error_code ignored;
      paths.push_back(path);
      stamp += fmt::format("{} {} {}\n", path.native(), entry->file_size(ignored),
                           entry->last_write_time(ignored).time_since_epoch().count());
    }
  }
  if (error && !std::exchange(has_warned_, true)) {
    log::warning("allow_list_unreadable",
                 {{"detail",
                   "AID_CLAMD_SIGNATURES cannot be read, so a file that the signatures "
                   "list as a false positive may be called malicious"}});
  }
  if (std::exchange(stamp_, stamp) == stamp) {
    return;
  }
  entries_.clear();
  for (const fs::path& path : paths) {
    const std::string lists = lists_in(path);
    for (const std::string_view line : split(lists, '\n')) {
      const auto [digest, rest] = cut(line, ':');
      entries_.insert(fmt::format("{}:{}", to_lower(digest), cut(rest, ':').first));
    }
  }
}

}  // namespace aid::adapters::clamd
