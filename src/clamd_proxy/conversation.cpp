#include "clamd_proxy/conversation.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <future>
#include <list>

#include "clamd_proxy/client_scans.h"
#include "clamd_proxy/client_socket.h"

namespace aid::clamd_proxy {
namespace {

using namespace std::chrono_literals;
using Arrival = ClientSocket::Arrival;

// Of one session. Its further commands stay unread meanwhile.
constexpr std::size_t kMostRunning = 64;
constexpr Duration kLookForHangup = 50ms;
// Most clients read nothing until they have sent everything. So a stream that is refused gets this
// long to end, before it is answered anyway.
constexpr Duration kGraceOfARefusedStream = 2s;

// What the file was called when the client opened it.
std::string path_of(const Descriptor& file) {
  constexpr std::string_view kDeleted = " (deleted)";
  std::error_code ignored;
  const std::string path =
      std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", file.get()), ignored);
  return path.substr(0, path.size() - (path.ends_with(kDeleted) ? kDeleted.size() : 0));
}

// One command, or a session of many. This thread reads, and each scan answers from one of its own.
class Conversation : Pinned {
 public:
  Conversation(Descriptor socket, scan_server::Scanner& scanner, const Options& options,
               const Descriptor& draining)
      : client_(std::move(socket), options.idle_timeout),
        scans_(scanner, options, client_.party()),
        scanner_(scanner),
        options_(options),
        draining_(draining) {}

  void run() {
    while (const auto command = next_command()) {
      if (!obey(*command) || !is_session_) {
        break;
      }
      await_scans(kMostRunning - 1);
    }
    await_scans(0);
    client_.close();
  }

 private:
  // What surrounds each line of one command's reply.
  struct Envelope {
    // Empty outside a session.
    std::string number;
    char terminator = '\n';
  };

  std::optional<Command> next_command() {
    while (true) {
      std::string_view rest = client_.unread();
      if (auto command = take_command(rest)) {
        client_.consume(client_.unread().size() - rest.size());
        return command;
      }
      // A client that waits for a reply does not stall.
      await_scans(kMostRunning);
      const bool is_waiting = !running_.empty();
      const Arrival arrival = client_.receive(Deadline::after(options_.idle_timeout), draining_);
      if (arrival == Arrival::kSilence && !is_waiting) {
        client_.send("COMMAND READ TIMED OUT\n");
        return std::nullopt;
      }
      if (arrival == Arrival::kEnd) {
        return std::nullopt;
      }
    }
  }

  // False if no further command can follow.
  bool obey(const Command& command) {
    const Envelope envelope{.number = is_session_ ? fmt::format("{}: ", ++commands_) : "",
                            .terminator = command.terminator};
    switch (command.verb) {
      case Verb::kIdSession:
        if (std::exchange(is_session_, true)) {
          reply(envelope, "Command invalid inside IDSESSION. ERROR");
          return false;
        }
        return true;
      case Verb::kEnd:
        return false;
      case Verb::kPing:
      case Verb::kVersion:
      case Verb::kVersionCommands:
        reply(envelope, describe(command.verb).value_or("The scanner is unavailable. ERROR"));
        return true;
      case Verb::kInstream:
        return scan_stream(envelope);
      case Verb::kFildes:
        return scan_descriptor(envelope);
      case Verb::kScanUntilFound:
      case Verb::kScanAll:
        scan_path(envelope, command);
        return true;
      case Verb::kUnavailable:
        reply(envelope, "COMMAND UNAVAILABLE");
        return true;
      case Verb::kTooLong:
        reply(envelope, "Command too long. ERROR");
        return false;
      case Verb::kUnknown:
        break;
    }
    reply(envelope, "UNKNOWN COMMAND");
    return false;
  }

  // Clients ask these to learn whether a scan would work.
  [[nodiscard]] Result<std::string> describe(Verb verb) const {
    AID_TRY(scanner_.health());
    AID_LET(text, verb == Verb::kPing ? Result<std::string>("PONG") : options_.version());
    return verb == Verb::kVersionCommands ? reply_to_version_commands(text) : text;
  }

  bool scan_stream(const Envelope& envelope) {
    Result<SubmissionPtr> submission = scans_.admit();
    const bool has_ended = read_stream(submission);
    if (!submission) {
      tell(envelope, "stream", Remark::on(submission.error()));
    } else if (!has_ended) {
      submission->reset();
      tell(envelope, "stream", Remark::error("The stream broke off or stalled before its end."));
    } else {
      start([this, envelope, whole = std::move(*submission)]() mutable {
        tell(envelope, "stream", scans_.examine(std::move(whole), ""));
      });
    }
    return has_ended;
  }

  // Says whether the stream has ended in good order. A refusal replaces the submission.
  bool read_stream(Result<SubmissionPtr>& submission) {
    // Without a limit on the whole stream, a few slow senders could keep every slot.
    auto limit = Deadline::after(submission ? scanner_.options().timeout : kGraceOfARefusedStream);
    const auto has = [&](std::size_t size) {
      while (client_.unread().size() < size) {
        if (limit.passed() ||
            client_.receive(limit.within(options_.idle_timeout)) != Arrival::kBytes) {
          return false;
        }
      }
      return true;
    };
    const auto check = [&](const Result<>& step) {
      if (!step) {
        submission = std::unexpected(step.error());
        limit = Deadline::after(kGraceOfARefusedStream);
      }
    };
    for (std::uint32_t left = 0; has(sizeof left);) {
      std::memcpy(&left, client_.unread().data(), sizeof left);
      client_.consume(sizeof left);
      left = ntohl(left);
      // A stream must stay below the limit. clamdscan cuts a longer file off at its
      // StreamMaxLength, which is usually the same, and ends the stream as if that were all.
      check(submission ? (*submission)->expect(std::uint64_t{left} + 1) : Result<>());
      if (left == 0) {
        return true;
      }
      while (left > 0) {
        if (!has(1)) {
          return false;
        }
        const std::string_view piece = client_.unread().substr(0, left);
        check(submission ? (*submission)->append(piece) : Result<>());
        client_.consume(piece.size());
        left -= static_cast<std::uint32_t>(piece.size());
      }
    }
    return false;
  }

  bool scan_descriptor(const Envelope& envelope) {
    auto file = client_.take_descriptor();
    if (!file && client_.unread().empty() &&
        client_.receive(Deadline::after(options_.idle_timeout)) == Arrival::kBytes) {
      file = client_.take_descriptor();
    }
    if (!file) {
      reply(envelope, "No file descriptor received. ERROR");
      return false;
    }
    // A descriptor travels with some bytes, and a read ends behind them.
    client_.consume(client_.unread().size());
    // The slot comes before the thread, so that the slots also bound threads and descriptors.
    start([this, envelope, passed = std::move(*file), submission = scans_.admit()]() mutable {
      tell(envelope, fmt::format("fd[{}]", passed.get()),
           scans_.examine_file(std::move(submission), passed, path_of(passed)));
    });
    return true;
  }

  // One at a time, since each has several threads and open files before it has any slot.
  void scan_path(const Envelope& envelope, const Command& command) {
    await_scans(0);
    start([this, envelope, command] {
      scans_.examine_all(
          command.path, command.verb == Verb::kScanUntilFound,
          [&](std::string_view path, const Remark& remark) { tell(envelope, path, remark); });
    });
  }

  void start(auto scan) { running_.push_back(std::async(std::launch::async, std::move(scan))); }

  // Until no more than `most` are running.
  void await_scans(std::size_t most) {
    while (true) {
      running_.remove_if([](auto& scan) { return scan.wait_for(0s) == std::future_status::ready; });
      if (running_.size() <= most) {
        return;
      }
      if (client_.is_gone()) {
        scans_.abandon();
      }
      running_.front().wait_for(kLookForHangup);
    }
  }

  void tell(const Envelope& envelope, std::string_view subject, const Remark& remark) {
    const bool is_in_doubt =
        remark.kind == Remark::Kind::kOk && envelope.number.empty() && has_surplus();
    reply(envelope,
          (is_in_doubt ? Remark::error("More was sent after the end of the request.") : remark)
              .about(subject));
  }

  // Outside a session, where no other thread reads while the one scan runs.
  bool has_surplus() {
    std::ignore = client_.receive(Deadline::after({}));
    return !is_harmless_surplus(client_.unread());
  }

  void reply(const Envelope& envelope, std::string_view line) {
    client_.send(fmt::format("{}{}{}", envelope.number, line, envelope.terminator));
  }

  ClientSocket client_;
  ClientScans scans_;
  scan_server::Scanner& scanner_;
  const Options& options_;
  const Descriptor& draining_;
  bool is_session_ = false;
  std::uint64_t commands_ = 0;
  // Last, since they use the others.
  std::list<std::future<void>> running_;
};

}  // namespace

void converse(Descriptor socket, scan_server::Scanner& scanner, const Options& options,
              const Descriptor& draining) {
  Conversation(std::move(socket), scanner, options, draining).run();
}

}  // namespace aid::clamd_proxy
