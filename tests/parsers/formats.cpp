#include <sys/mman.h>

#include <algorithm>
#include <mutex>

#include "base/file.h"
#include "base/units.h"
#include "formats/mail/mail.h"
#include "formats/part_tree.h"
#include "formats/registry.h"
#include "formats/unpack.h"
#include "parsers/target.h"

namespace aid::parsers {
namespace {

using namespace std::string_literals;
using namespace aid::formats;

constexpr Request kRequest{.unpacks = true,
                           .largest_part = 256 * kKiB,
                           .most_bytes = kMiB,
                           .most_members = 50,
                           .most_parts = 200,
                           .most_depth = 4};

bool check_formats(std::string_view bytes) {
  static std::once_flag prepared;
  std::call_once(prepared, prepare_formats);
  const Descriptor input(memfd_create("input", 0));
  const Descriptor output(memfd_create("scratch", 0));
  require(write_all(input, bytes), "the input is written");
  Scratch scratch(input, output, kRequest.most_bytes);
  PartTree tree(kRequest, scratch);
  unpack_all(tree);
  std::ignore = mail_type_of(bytes);

  require(tree.parts().size() <= kRequest.most_parts + 1, "there are no more parts than allowed");
  std::uint32_t index = 0;
  for (const Part& part : tree.parts()) {
    require(index == 0 || part.parent < index, "a part comes after its parent");
    require(part.depth <= kRequest.most_depth, "no part is deeper than allowed");
    require(part.name.size() <= kLongestName, "no name is longer than allowed");
    require(scratch.offset_of(part.bytes) + part.bytes.size() <=
                (scratch.holds(part.bytes) ? kRequest.most_bytes : bytes.size()),
            "a part lies inside one of the two files");
    ++index;
  }
  require(tree.is_stopped() == std::ranges::any_of(tree.parts(),
                                                   [](const Part& part) {
                                                     return part.obstacle >= Obstacle::kTooLarge;
                                                   }),
          "unpacking stops short only with a reason");
  return tree.parts().size() > 1;
}

}  // namespace

// `./dev fuzz` adds a sample of every format to these.
Target formats() {
  return {
      .name = "formats",
      .check = check_formats,
      .examples = {"\x1f\x8b\x08\0\0\0\0\0\2\3\x4b\4\0\x43\xbe\xb7\xe8\1\0\0\0"s,
                   "PK\3\4\n\0\0\0\0\0\0\0\0\0\x43\xbe\xb7\xe8\1\0\0\0\1\0\0\0\1\0\0\0aa"s,
                   "Content-Type: text/plain\nContent-Transfer-Encoding: base64\n\nYQ==\n",
                   "%PDF-1.4\n1 0 obj\n<</Pages 1 0 R>>\nendobj\ntrailer\n<</Root 1 0 R>>\n%%EOF",
                   R"({\rtf1{\object{\*\objdata 6162}}})",
                   "PACK\0\0\0\2\0\0\0\1\x31\x78\x9c\x4b\4\0\0\x62\0\x62"s},
      .words = {"PK\3\4", "PK\1\2", "PK\5\6", "%PDF-", "%%EOF", "/Encrypt", "/Filter/Standard",
                "stream\n", "\x78\x9c", "MZ", "LZFu", ";base64,", "\xff\xff\xff\xff", "\0"s}};
}

}  // namespace aid::parsers
