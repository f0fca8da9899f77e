#include <gmime/gmime.h>

#include <array>

#include "base/units.h"
#include "formats/glib_object.h"
#include "formats/mail/mail.h"

namespace aid::formats {
namespace {

bool is_of_type(GMimeObject* part, const char* major, const char* minor) {
  return g_mime_content_type_is_type(g_mime_object_get_content_type(part), major, minor) != 0;
}

// Writers leave out or misspell the parameter that tells signed from encrypted S/MIME.
Obstacle obstacle_of(GMimeObject* part, Bytes content) {
  const bool is_smime = is_of_type(part, "application", "pkcs7-mime") ||
                        is_of_type(part, "application", "x-pkcs7-mime");
  if (is_of_type(part, "multipart", "encrypted") ||
      is_of_type(part, "application", "x-microsoft-rpmsg-message") ||
      (is_smime && !is_signed_data(content))) {
    return Obstacle::kEncrypted;
  }
  return is_of_type(part, "message", "partial") ? Obstacle::kUnsupported : Obstacle::kNone;
}

void copy_part(GMimePart* part, Bytes mail, Container& container) {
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
  // A read of nothing is not the end: a run of padding decodes to nothing.
  while (g_mime_stream_eos(decoded.get()) == 0 &&
         (size = g_mime_stream_read(decoded.get(), buffer.data(), buffer.size())) >= 0 &&
         container.write({buffer.data(), static_cast<std::size_t>(size)})) {
  }
  const char* name = g_mime_part_get_filename(part);
  auto* object = as<GMimeObject>(part, GMIME_TYPE_OBJECT);
  container.end_file(
      {.name = name == nullptr ? "" : name,
       .obstacle = obstacle_of(object, container.written()),
       .is_page = is_of_type(object, "text", "html") || is_of_type(object, "image", "svg+xml")});
  // Readers disagree on what follows base64's padding, so that is left to the search for runs.
  Bytes stored = slice(mail, encoded->bound_start, encoded->bound_end - encoded->bound_start);
  if (g_mime_data_wrapper_get_encoding(content) == GMIME_CONTENT_ENCODING_BASE64) {
    stored = slice(stored, 0, stored.find('='));
  }
  container.cover(stored);
}

void open_message(GMimeMessage* message, Bytes mail, Container& container) {
  std::vector<GMimeObject*> open{g_mime_message_get_mime_part(message)};
  while (!open.empty() && !container.is_stopped()) {
    GMimeObject* object = open.back();
    open.pop_back();
    if (object == nullptr) {
      continue;
    }
    if (auto* parts = as<GMimeMultipart>(object, GMIME_TYPE_MULTIPART)) {
      container.report(obstacle_of(object, {}));
      for (int i = g_mime_multipart_get_count(parts) - 1; i >= 0; --i) {
        open.push_back(g_mime_multipart_get_part(parts, i));
      }
    } else if (auto* forwarded = as<GMimeMessagePart>(object, GMIME_TYPE_MESSAGE_PART)) {
      GMimeMessage* inner = g_mime_message_part_get_message(forwarded);
      open.push_back(inner == nullptr ? nullptr : g_mime_message_get_mime_part(inner));
    } else if (auto* part = as<GMimePart>(object, GMIME_TYPE_PART)) {
      copy_part(part, mail, container);
    }
  }
}

}  // namespace

void prepare_mail() {
  g_mime_init();
}

void open_mail(Bytes bytes, Container& container) {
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
      container.note(Opening::kNone);
      return;
    }
    open_message(message.get(), mail, container);
  } while (is_mailbox && g_mime_parser_eos(parser.get()) == 0 && !container.is_stopped());
}

}  // namespace aid::formats
