#include <gmime/gmime.h>

#include <array>

#include "base/text.h"
#include "base/units.h"
#include "inspector/glib_object.h"
#include "inspector/mail_start.h"
#include "inspector/openers.h"

namespace aid::inspector {
namespace {

Obstacle obstacle_of(GMimeObject* part) {
  GMimeContentType* type = g_mime_object_get_content_type(part);
  const auto is = [&](const char* major, const char* minor) {
    return g_mime_content_type_is_type(type, major, minor) != 0;
  };
  if (is("multipart", "encrypted") || is("application", "x-microsoft-rpmsg-message")) {
    return Obstacle::kEncrypted;
  }
  if (is("application", "pkcs7-mime") || is("application", "x-pkcs7-mime")) {
    const char* kind = g_mime_content_type_get_parameter(type, "smime-type");
    const bool is_signed = kind != nullptr && to_lower(kind) == "signed-data";
    return is_signed ? Obstacle::kUnsupported : Obstacle::kEncrypted;
  }
  return is("message", "partial") ? Obstacle::kUnsupported : Obstacle::kNone;
}

void copy_part(GMimePart* part, Bytes mail, Yield& yield) {
  GMimeDataWrapper* content = g_mime_part_get_content(part);
  if (content == nullptr) {
    return;
  }
  GMimeStream* encoded = g_mime_data_wrapper_get_stream(content);
  g_mime_stream_reset(encoded);
  const Held<GMimeStream> decoded(g_mime_stream_filter_new(encoded));
  const Held<GMimeFilter> decoder(
      g_mime_filter_basic_new(g_mime_data_wrapper_get_encoding(content), FALSE));
  g_mime_stream_filter_add(as<GMimeStreamFilter>(decoded.get(), GMIME_TYPE_STREAM_FILTER),
                           decoder.get());

  static std::array<char, 16 * kKiB> buffer;
  ssize_t size = 0;
  // A read of nothing is not the end: a stretch of padding decodes to nothing.
  while (g_mime_stream_eos(decoded.get()) == 0 &&
         (size = g_mime_stream_read(decoded.get(), buffer.data(), buffer.size())) >= 0 &&
         yield.append({buffer.data(), static_cast<std::size_t>(size)})) {
  }
  if (as<GMimeTextPart>(part, GMIME_TYPE_TEXT_PART) != nullptr &&
      g_mime_part_get_filename(part) == nullptr) {
    yield.keep_fragment(!yield.guessed());
  } else {
    yield.keep_file();
  }
  // Readers disagree on what follows base64's padding, so that is left to the search for runs.
  Bytes stored = slice(mail, encoded->bound_start, encoded->bound_end - encoded->bound_start);
  if (g_mime_data_wrapper_get_encoding(content) == GMIME_CONTENT_ENCODING_BASE64) {
    stored = slice(stored, 0, stored.find('='));
  }
  yield.cover(stored);
}

void open_message(GMimeMessage* message, Bytes mail, Yield& yield) {
  std::vector<GMimeObject*> open{g_mime_message_get_mime_part(message)};
  while (!open.empty() && !yield.stopped()) {
    GMimeObject* object = open.back();
    open.pop_back();
    if (object == nullptr) {
      continue;
    }
    yield.report(obstacle_of(object));
    if (auto* parts = as<GMimeMultipart>(object, GMIME_TYPE_MULTIPART)) {
      for (int i = 0; i < g_mime_multipart_get_count(parts); ++i) {
        open.push_back(g_mime_multipart_get_part(parts, i));
      }
    } else if (auto* forwarded = as<GMimeMessagePart>(object, GMIME_TYPE_MESSAGE_PART)) {
      GMimeMessage* inner = g_mime_message_part_get_message(forwarded);
      open.push_back(inner == nullptr ? nullptr : g_mime_message_get_mime_part(inner));
    } else if (auto* part = as<GMimePart>(object, GMIME_TYPE_PART)) {
      copy_part(part, mail, yield);
    }
  }
}

}  // namespace

void prepare_mail() {
  g_mime_init();
}

void open_mail(Bytes bytes, Yield& yield) {
  const Bytes mail = without_preamble(bytes);
  const bool is_mailbox = mail.starts_with(kMailboxSeparator);
  // The stream only reads these two fields, which spares a copy.
  GByteArray view{.data = const_cast<guint8*>(unsigned_data(mail)),
                  .len = static_cast<guint>(mail.size())};
  const Held<GMimeStream> stream(g_mime_stream_mem_new_with_byte_array(&view));
  g_mime_stream_mem_set_owner(as<GMimeStreamMem>(stream.get(), GMIME_TYPE_STREAM_MEM), FALSE);
  const Held<GMimeParser> parser(g_mime_parser_new_with_stream(stream.get()));
  g_mime_parser_set_format(parser.get(), is_mailbox ? GMIME_FORMAT_MBOX : GMIME_FORMAT_MESSAGE);
  do {
    const Held<GMimeMessage> message(g_mime_parser_construct_message(parser.get(), nullptr));
    if (!message) {
      return;
    }
    open_message(message.get(), mail, yield);
  } while (is_mailbox && g_mime_parser_eos(parser.get()) == 0 && !yield.stopped());
}

}  // namespace aid::inspector
