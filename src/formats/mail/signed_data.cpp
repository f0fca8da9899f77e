// Only the way to the content is read, so that an odd certificate behind it does no harm.
#include <openssl/asn1.h>

#include <utility>

#include "formats/mail/mail.h"

namespace aid::formats {
namespace {

struct Element {
  int tag = -1;
  bool is_constructed = false;
  bool is_indefinite = false;
  bool is_whole = false;
  // Empty if its length is indefinite.
  Bytes content;
};

// Moves into a constructed element, and past any other.
Element take_element(Bytes& rest) {
  const unsigned char* next = unsigned_data(rest);
  long size = 0;
  int tag = -1;
  int tag_class = 0;
  const auto flags = static_cast<unsigned>(
      rest.empty() ? 0 : ASN1_get_object(&next, &size, &tag, &tag_class, std::ssize(rest)));
  const Bytes inside = slice(rest, next - unsigned_data(rest));
  const Element element{.tag = inside.size() == rest.size() ? -1 : tag_class + tag,
                        .is_constructed = (flags & V_ASN1_CONSTRUCTED) != 0,
                        .is_indefinite = (flags & 1U) != 0,
                        .is_whole = std::cmp_less_equal(size, inside.size()),
                        .content = slice(inside, 0, size)};
  rest = element.is_constructed ? inside : slice(inside, size);
  return element;
}

}  // namespace

void open_signed_data(Bytes bytes, Container& container) {
  constexpr int kExplicit = V_ASN1_CONTEXT_SPECIFIC;
  Bytes rest = bytes;
  const auto takes = [&](std::initializer_list<int> tags) {
    return std::ranges::all_of(tags, [&](int tag) { return take_element(rest).tag == tag; });
  };
  const bool is_begun =
      takes({V_ASN1_SEQUENCE, V_ASN1_OBJECT, kExplicit, V_ASN1_SEQUENCE, V_ASN1_INTEGER});
  // The set of digest algorithms, which may be of indefinite length at every level.
  for (int depth = 0; is_begun;) {
    const Element element = take_element(rest);
    depth += static_cast<int>(element.is_indefinite) - static_cast<int>(element.tag == V_ASN1_EOC);
    rest = slice(rest, element.is_constructed ? element.content.size() : 0);
    if (depth <= 0 || element.tag < 0) {
      break;
    }
  }
  if (!is_begun || !takes({V_ASN1_SEQUENCE})) {
    container.report(Obstacle::kDamaged);
    return;
  }
  // A detached signature and a bundle of certificates have no content.
  if (!takes({V_ASN1_OBJECT, kExplicit})) {
    return;
  }
  Element piece = take_element(rest);
  for (; piece.tag == V_ASN1_OCTET_STRING && piece.is_whole; piece = take_element(rest)) {
    if (!piece.is_constructed) {
      container.write(piece.content);
      container.cover(piece.content);
    }
  }
  const bool is_cut = piece.tag == V_ASN1_OCTET_STRING || piece.tag < 0;
  container.end_file({.obstacle = is_cut ? Obstacle::kDamaged : Obstacle::kNone});
}

}  // namespace aid::formats
