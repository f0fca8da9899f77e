#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/interface.h"

namespace aid::clamd_proxy {

// The connection of one client. One thread at a time reads, and any may send.
class ClientSocket : Pinned {
 public:
  // `socket` does not block. `patience` is for each pause in either direction.
  ClientSocket(Descriptor socket, Duration patience)
      : socket_(std::move(socket)), patience_(patience) {}

  // Its address or, on a local socket, its user.
  [[nodiscard]] std::string party() const;

  enum class Arrival : std::uint8_t { kBytes, kSilence, kEnd };
  // Adds to `unread`. It also ends once `interruption` can be read, if nothing has arrived.
  [[nodiscard]] Arrival receive(Deadline deadline, const Descriptor& interruption = {});
  [[nodiscard]] std::string_view unread() const { return std::string_view(input_).substr(taken_); }
  void consume(std::size_t size) { taken_ += size; }
  // The first that the client has passed and that was not taken yet.
  [[nodiscard]] std::optional<Descriptor> take_descriptor();

  // After a failure the client counts as gone.
  void send(std::string_view bytes);
  // A client that has only finished sending still waits for its replies, and so is not gone.
  [[nodiscard]] bool is_gone() const;
  // Lets the client read the replies, even if it is still sending.
  void close();

 private:
  [[nodiscard]] ssize_t receive_now();

  Descriptor socket_;
  Duration patience_;
  std::string input_;
  std::size_t taken_ = 0;
  std::deque<Descriptor> passed_;
  std::mutex send_mutex_;
};

}  // namespace aid::clamd_proxy
