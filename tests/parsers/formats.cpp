#include "formats/unpack.h"
#include "parsers/target.h"
#include "parsers/unpacking.h"

// All formats together, with the libraries behind them and with one inside another.
namespace aid::parsers {
namespace {

using namespace std::string_literals;

bool check_formats(std::string_view bytes) {
  return !checked_unpack(bytes, formats::unpack_all).contents.empty();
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
