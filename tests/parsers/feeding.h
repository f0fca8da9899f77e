#pragma once

#include <sys/socket.h>

#include <array>
#include <string_view>

#include "adapters/scanner/line.h"
#include "http/multipart.h"
#include "parsers/target.h"

// How the properties and the unit tests get bytes into a parser.
namespace aid::parsers {

// A scanner that says this, and hangs up.
inline adapters::Line saying(std::string_view bytes) {
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "there are sockets");
  require(write_all(Descriptor(ends[1]), bytes), "the reply fits into a socket");
  return adapters::Line(Descriptor(ends[0]));
}

// The whole body, `step` bytes at a time.
inline Result<> feed_form(http::MultipartReader& reader, std::string_view body, std::size_t step) {
  for (std::size_t at = 0; at < body.size(); at += step) {
    AID_TRY(reader.feed(body.substr(at, step)));
  }
  return reader.finish();
}

}  // namespace aid::parsers
