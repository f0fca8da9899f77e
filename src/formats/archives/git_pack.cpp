#include <glib.h>

#include <array>
#include <bit>
#include <map>
#include <memory>
#include <vector>

#include "base/units.h"
#include "formats/archives/archives.h"
#include "formats/compression/decoders.h"
#include "formats/unpack.h"

namespace aid::formats {
namespace {

constexpr std::array<Bytes, 5> kKindNames{"", "commit", "tree", "blob", "tag"};
constexpr unsigned kBlob = 3;
constexpr unsigned kDeltaByOffset = 6;
constexpr unsigned kDeltaById = 7;
constexpr std::size_t kIdSize = 20;

unsigned take_byte(Bytes& bytes) {
  const auto byte = static_cast<unsigned>(number_at(bytes, 0, 1));
  bytes = slice(bytes, 1);
  return byte;
}

void skip_number(Bytes& bytes) {
  while (take_byte(bytes) >= 0x80) {
  }
}

struct Object {
  unsigned kind = 0;
  Bytes content;
  // Holds the content of one that is not in the scratch file as a whole.
  std::shared_ptr<const std::string> memory;

  [[nodiscard]] std::string id() const {
    const std::unique_ptr<GChecksum, void (*)(GChecksum*)> sum(g_checksum_new(G_CHECKSUM_SHA1),
                                                               g_checksum_free);
    const std::string head =
        std::string(kKindNames.at(kind)) + ' ' + std::to_string(content.size());
    g_checksum_update(sum.get(), unsigned_data(head), std::ssize(head) + 1);
    g_checksum_update(sum.get(), unsigned_data(content), std::ssize(content));
    std::array<guint8, kIdSize> digest{};
    gsize size = digest.size();
    g_checksum_get_digest(sum.get(), digest.data(), &size);
    return std::string(bytes_at(digest.data(), size));
  }
};

// Each instruction copies a range of the base, or inserts the bytes that follow it.
void apply_delta(Bytes delta, Bytes base, const std::function<void(Bytes, bool is_copied)>& put) {
  skip_number(delta);
  skip_number(delta);
  while (!delta.empty()) {
    const unsigned instruction = take_byte(delta);
    if (instruction < 0x80) {
      put(slice(delta, 0, instruction), false);
      delta = slice(delta, instruction);
      continue;
    }
    std::uint64_t fields = 0;
    for (unsigned i = 0; i < 7; ++i) {
      fields |= (instruction >> i & 1U) != 0 ? std::uint64_t{take_byte(delta)} << (8 * i) : 0;
    }
    const std::uint64_t size = fields >> 32U;
    put(slice(base, fields & UINT32_MAX, size == 0 ? 0x10000 : size), true);
  }
}

class Pack {
 public:
  explicit Pack(Container& container) : container_(container) {}

  // Reads the entry at the start of `rest`, and moves on. False if there is none.
  bool read_entry(Bytes& rest) {
    const char* start = rest.begin();
    const unsigned kind = number_at(rest, 0, 1) >> 4U & 7U;
    skip_number(rest);
    Delta delta{.start = start};
    Bytes base_id;
    std::uint64_t distance = 0;
    if (kind == kDeltaByOffset) {
      distance = UINT64_MAX;
      for (unsigned byte = 0x80; byte >= 0x80;) {
        byte = take_byte(rest);
        distance = (distance + 1) << 7U | (byte & 0x7FU);
      }
    } else if (kind == kDeltaById) {
      base_id = slice(rest, 0, kIdSize);
      rest = slice(rest, kIdSize);
    } else if (kind == 0 || kind >= kKindNames.size()) {
      return false;
    }

    const Decoded stream = decode(Codec::kZlib, rest, container_.sink());
    container_.cover(slice(rest, 0, stream.whole ? stream.consumed : 0));
    rest = slice(rest, stream.consumed);
    if (kind < kKindNames.size()) {
      end_object(start, kind, stream.whole);
      return stream.whole;
    }
    // Its own bytes are shown too, since a thin pack leaves the base out.
    delta.instructions = container_.end_fragment();
    if (kind == kDeltaById) {
      by_base_id_.emplace(base_id, delta);
    } else {
      by_base_start_.emplace(std::bit_cast<std::uintptr_t>(start) - distance, delta);
    }
    return stream.whole;
  }

  // Each object that this makes may be the base of further ones.
  void apply_deltas() {
    while (!bases_.empty() && !container_.is_stopped()) {
      const auto [start, base] = bases_.back();
      bases_.pop_back();
      apply_to(base, by_base_start_, std::bit_cast<std::uintptr_t>(start));
      if (!by_base_id_.empty()) {
        apply_to(base, by_base_id_, base.id());
      }
    }
  }

 private:
  struct Delta {
    const char* start = nullptr;
    Bytes instructions;
  };

  template <typename Key>
  void apply_to(const Object& base, std::multimap<Key, Delta>& waiting, const Key& key) {
    for (auto delta = waiting.extract(key); delta && !container_.is_stopped();
         delta = waiting.extract(key)) {
      make_object(delta.mapped(), base);
    }
  }

  // Each commit to a large file is a whole copy of it, which would soon pass every limit. So in a
  // long history, a range that was shown with its base is shown again only where it meets another.
  void make_object(const Delta& delta, const Object& base) {
    constexpr std::uint64_t kMostWrittenWhole = 32 * kMiB;
    constexpr std::size_t kEdge = 256;
    // One byte of a delta can copy 64 KiB, so the size is known before any memory is taken.
    std::uint64_t size = 0;
    apply_delta(delta.instructions, base.content,
                [&](Bytes piece, bool /*is_copied*/) { size += piece.size(); });
    if (size > container_.largest_part()) {
      container_.report(Obstacle::kTooLarge);
      return;
    }
    const auto content = std::make_shared<std::string>();
    content->reserve(size);
    apply_delta(delta.instructions, base.content,
                [&](Bytes piece, bool /*is_copied*/) { *content += piece; });
    made_ += size;
    if (made_ <= kMostWrittenWhole || looks_like_file(*content)) {
      container_.write(*content);
      end_object(delta.start, base.kind, true);
      return;
    }
    apply_delta(delta.instructions, base.content, [&](Bytes piece, bool is_copied) {
      const bool is_long = is_copied && piece.size() > 2 * kEdge;
      container_.write(is_long ? slice(piece, 0, kEdge) : piece);
      container_.write(is_long ? slice(piece, piece.size() - kEdge) : Bytes());
    });
    container_.end_file({.is_guess = true});
    if (!by_base_id_.empty() ||
        by_base_start_.contains(std::bit_cast<std::uintptr_t>(delta.start))) {
      bases_.emplace_back(delta.start,
                          Object{.kind = base.kind, .content = *content, .memory = content});
    }
  }

  void end_object(const char* start, unsigned kind, bool is_whole) {
    bases_.emplace_back(
        start, Object{.kind = kind,
                      .content = kind == kBlob ? container_.end_file({.is_verified = is_whole})
                                               : container_.end_fragment()});
  }

  Container& container_;
  std::uint64_t made_ = 0;
  std::vector<std::pair<const char*, Object>> bases_;
  std::multimap<std::uintptr_t, Delta> by_base_start_;
  std::multimap<std::string, Delta> by_base_id_;
};

}  // namespace

void open_git_pack(Bytes bytes, Container& container) {
  constexpr std::size_t kHeaderSize = 12;
  Pack pack(container);
  Bytes rest = slice(bytes, kHeaderSize);
  for (auto count = std::byteswap(static_cast<std::uint32_t>(number_at(bytes, 8, 4)));
       count > 0 && !container.is_stopped() && pack.read_entry(rest); --count) {
  }
  pack.apply_deltas();
}

}  // namespace aid::formats
