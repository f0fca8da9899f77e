#pragma once

#include <optional>

#include "formats/container.h"

namespace aid::formats {

inline constexpr Bytes kMailboxSeparator = "From ";

// mail_start.cpp
[[nodiscard]] Bytes without_preamble(Bytes bytes);
// Whether it starts as something that a mail program would decode.
[[nodiscard]] bool is_mime(Bytes bytes);
// Empty unless it is a message or a mailbox.
[[nodiscard]] std::optional<Bytes> mail_type_of(Bytes bytes);
[[nodiscard]] bool is_signed_data(Bytes bytes);

// mime.cpp
void prepare_mail();
void open_mail(Bytes bytes, Container& container);

// signed_data.cpp: CMS, as in opaque S/MIME and .p7m files.
void open_signed_data(Bytes bytes, Container& container);

}  // namespace aid::formats
