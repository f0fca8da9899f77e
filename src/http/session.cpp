#include "http/session.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <limits>

#include "base/log.h"
#include "base/text.h"

namespace aid::http {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
namespace wire = boost::beast::http;
using boost::system::error_code;

constexpr std::size_t kPieceSize = std::size_t{64} * 1024;
constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
// Closing on a client that is still sending would reset the connection and wipe out our answer.
// So its bytes are discarded until it pauses this long, or for one idle timeout at most.
constexpr Duration kLingerPause = 2s;

// After this many pieces, other connections get a turn on the thread.
constexpr int kMostPiecesInARow = 16;

// The session whose consumer this thread is running, until that asks for the next piece.
thread_local const Exchange* delivering = nullptr;

// Its state belongs to the network thread, and to a blocking one only while no operation is under
// way.
class Session final : public Exchange, public std::enable_shared_from_this<Session> {
 public:
  Session(Socket socket, SessionContext& context)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), context_(context) {
    ++context_.connections;
  }
  ~Session() override { --context_.connections; }

  void start() {
    if (context_.connections > context_.options.most_connections) {
      send(problem(503, "too_many_connections",
                   fmt::format("The server is at its limit of {} connections.",
                               context_.options.most_connections))
               .with("Retry-After", "1"));
    } else {
      read_head();
    }
  }

  [[nodiscard]] const Request& request() const override { return request_; }

  void read_body(std::function<void(BodyPiece)> consume) override {
    consume_ = std::move(consume);
    if (delivering == this) {
      delivering = nullptr;
    } else if (unread_ && !owes_continue_) {
      context_.blocking.post(
          [this, self = shared_from_this()] { deliver(take_what_has_arrived()); });
    } else {
      on_network_thread([this] { begin_piece(); });
    }
  }

  void on_hangup(std::function<void()> notice) override {
    on_network_thread([this, tell = std::move(notice)] {
      socket_.async_wait(Socket::wait_read, [weak = weak_from_this(), tell](error_code error) {
        const auto self = weak.lock();
        // Readable with nothing to read is the end. Otherwise it is the client's next request.
        if (!error && self && self->socket_.available(error) == 0) {
          tell();
        }
      });
    });
  }

  [[nodiscard]] std::shared_ptr<Relay> make_relay() override {
    return relay_on(socket_.get_executor());
  }

  void respond(Response response) override {
    on_network_thread([this, answer = std::move(response)]() mutable { send(std::move(answer)); });
  }

 private:
  using Step = void (Session::*)(error_code, std::size_t);
  // One handler type for every operation, so that Beast's templates are instantiated once.
  struct Continuation {
    std::shared_ptr<Session> session;
    Step step;

    void operator()(error_code error, std::size_t size) const {
      session->timer_.expires_at(Instant::max());
      (*session.*step)(error, size);
    }
  };

  void on_network_thread(std::function<void()> task) {
    asio::post(socket_.get_executor(),
               [self = shared_from_this(), run = std::move(task)] { run(); });
  }

  // Goes on with `step` when the operation ends, which it does after `patience` at the latest.
  Continuation then(Step step, Duration patience) {
    timed_out_ = false;
    timer_.expires_after(patience);
    timer_.async_wait([weak = weak_from_this()](error_code error) {
      const auto self = weak.lock();
      if (!error && self && self->timer_.expiry() <= now()) {
        self->timed_out_ = true;
        // Unlike a cancel, this also ends a read that is just between two of its steps.
        self->socket_.shutdown(self->writing_ ? Socket::shutdown_both : Socket::shutdown_receive,
                               error);
      }
    });
    return {.session = shared_from_this(), .step = step};
  }
  Continuation then(Step step) { return then(step, context_.options.idle_timeout); }

  std::span<char> piece() {
    if (!piece_) {
      piece_ = std::make_unique_for_overwrite<std::array<char, kPieceSize>>();
    }
    return *piece_;
  }

  void read_head() {
    request_ = {};
    response_ = {};
    piece_.reset();
    input_.shrink_to_fit();
    keep_alive_ = false;
    unread_.reset();
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(kLargestHead);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
    context_.awaiting_request.insert(&socket_);
    wire::async_read_header(socket_, input_, *parser_, then(&Session::on_head));
  }

  void on_head(error_code error, std::size_t size) {
    context_.awaiting_request.erase(&socket_);
    if (error == wire::error::header_limit || size > kLargestHead) {
      send(problem(431, "headers_too_large",
                   fmt::format("The request line and headers may take {} bytes.", kLargestHead)));
    } else if (!error) {
      accept_request();
    } else if (parser_->got_some() && !context_.draining) {
      refuse_input(error);
    }
  }

  void accept_request() {
    const auto& message = parser_->get();
    request_.method = message.method_string();
    request_.set_target(message.target());
    for (const auto& field : message) {
      request_.headers.emplace_back(to_lower(field.name_string()), field.value());
    }
    if (const auto length = parser_->content_length()) {
      request_.content_length = *length;
    }
    // A proxy in front might find the end of such a body elsewhere than we do.
    if (const auto coding = request_.header("transfer-encoding");
        coding && to_lower(*coding) != "chunked") {
      send(problem(400, "malformed_request", "The only Transfer-Encoding is chunked."));
      return;
    }
    if (!parser_->chunked()) {
      unread_ = request_.content_length.value_or(0);
    }
    keep_alive_ = message.keep_alive();
    owes_continue_ = message.version() >= 11 &&
                     to_lower(request_.header("expect").value_or("")) == "100-continue";
    parser_->eager(true);
    context_.handler(shared_from_this());
  }

  void refuse_input(error_code error) {
    keep_alive_ = false;
    if (timed_out_) {
      send(problem(
          408, "request_timeout",
          fmt::format("The request stalled for {} ms.", context_.options.idle_timeout.count())));
    } else if (error == wire::error::partial_message || error == asio::error::eof) {
      send(problem(400, "incomplete_request", "The connection closed before the request ended."));
    } else {
      send(problem(400, "malformed_request",
                   "This is not valid HTTP/1.1: " + error.message() + "."));
    }
  }

  [[nodiscard]] bool is_body_read() const { return unread_ ? *unread_ == 0 : parser_->is_done(); }

  [[nodiscard]] asio::mutable_buffer room_in_piece() {
    return asio::buffer(piece().data(), std::min<std::uint64_t>(kPieceSize, unread_.value_or(0)));
  }

  // Never waits. An error shows again when the network thread reads.
  std::size_t take_what_has_arrived() {
    const auto room = room_in_piece();
    std::size_t size = asio::buffer_copy(room, input_.data());
    input_.consume(size);
    if (size < room.size()) {
      const auto rest = room + size;
      size += std::max<ssize_t>(
          0, recv(socket_.native_handle(), rest.data(), rest.size(), MSG_DONTWAIT));
    }
    count_read(size);
    return size;
  }

  void count_read(std::size_t size) {
    if (unread_) {
      *unread_ -= size;
    }
  }

  void begin_piece() {
    if (is_body_read()) {
      post_piece(0);
    } else if (std::exchange(owes_continue_, false)) {
      write(kContinue, &Session::read_piece);
    } else {
      read_piece({}, 0);
    }
  }

  void read_piece(error_code error, std::size_t /*size*/) {
    writing_ = false;
    if (error) {
      on_piece(error, 0);
      return;
    }
    if (unread_ && input_.size() > 0) {
      post_piece(take_what_has_arrived());
      return;
    }
    if (unread_) {
      socket_.async_read_some(room_in_piece(), then(&Session::on_piece));
      return;
    }
    // Beast reads no more than the buffer has room for.
    input_.reserve(kPieceSize);
    parser_->get().body().data = piece().data();
    parser_->get().body().size = kPieceSize;
    wire::async_read_some(socket_, input_, *parser_, then(&Session::on_piece));
  }

  void on_piece(error_code error, std::size_t size) {
    if (!error || error == wire::error::need_buffer) {
      count_read(size);
      post_piece(unread_ ? size : kPieceSize - parser_->get().body().size);
      return;
    }
    // The consumer cleans up as it is destroyed, which can block, and the answer comes after.
    context_.blocking.post([this, self = shared_from_this(), error] {
      consume_ = nullptr;
      on_network_thread([this, error] { refuse_input(error); });
    });
  }

  void post_piece(std::size_t size) {
    context_.blocking.post([this, self = shared_from_this(), size] { deliver(size); });
  }

  // On a blocking thread. While a sender keeps ahead, its pieces need no other.
  void deliver(std::size_t size) {
    for (int round = 1; size > 0 || is_body_read(); ++round) {
      if (round > kMostPiecesInARow) {
        post_piece(size);
        return;
      }
      delivering = this;
      std::exchange(consume_, {})({.bytes = {piece().data(), size}, .is_last = is_body_read()});
      if (std::exchange(delivering, nullptr) != nullptr) {
        return;
      }
      size = unread_ ? take_what_has_arrived() : 0;
    }
    on_network_thread([this] { begin_piece(); });
  }

  void write(std::string_view bytes, Step step) {
    writing_ = true;
    asio::async_write(socket_, asio::buffer(bytes), then(step));
  }

  void send(Response response) {
    error_code error;
    socket_.cancel(error);  // Ends the wait of on_hangup.
    response_ = std::move(response);
    if (context_.options.on_response) {
      context_.options.on_response(response_.status);
    }
    keep_alive_ = keep_alive_ && is_body_read() && !context_.draining;
    output_ = serialize_head(response_, keep_alive_);
    if (request_.method == "HEAD") {
      response_.stream_size = 0;
    } else {
      output_ += std::exchange(response_.body, {});
    }
    write(output_, &Session::on_sent);
  }

  void on_sent(error_code error, std::size_t /*size*/) {
    writing_ = false;
    if (error) {
      if (timed_out_) {
        log::info("stalled_reader_cut_off");
      }
      return;
    }
    std::string().swap(output_);
    if (response_.stream_size > 0) {
      context_.blocking.post([this, self = shared_from_this()] { stream_piece(); });
    } else if (keep_alive_ && !context_.draining) {
      read_head();
    } else {
      socket_.shutdown(Socket::shutdown_send, error);
      linger_until_ = now() + context_.options.idle_timeout;
      linger({}, 0);
    }
  }

  // On a blocking thread, while the network thread has nothing of this session in hand.
  void stream_piece() {
    const auto room = piece().first(std::min<std::uint64_t>(kPieceSize, response_.stream_size));
    const auto size = response_.stream(room);
    if (!size || *size == 0) {
      // Too late for a status. The client sees a body that falls short of its Content-Length.
      log::error("download_cut_short",
                 {size ? Error{.code = "content_ended_early"} : size.error()});
      return;
    }
    response_.stream_size -= *size;
    on_network_thread(
        [this, bytes = std::string_view(room.data(), *size)] { write(bytes, &Session::on_sent); });
  }

  void linger(error_code error, std::size_t /*size*/) {
    if (!error && !timed_out_ && now() < linger_until_) {
      socket_.async_read_some(asio::buffer(piece().data(), kPieceSize),
                              then(&Session::linger, kLingerPause));
    }
  }

  using Parser = wire::request_parser<wire::buffer_body>;

  Socket socket_;
  asio::steady_timer timer_;
  SessionContext& context_;
  // The bound also holds for a chunk header or trailer that never ends.
  boost::beast::flat_buffer input_{2 * kPieceSize};
  std::unique_ptr<Parser> parser_;
  std::unique_ptr<std::array<char, kPieceSize>> piece_;
  Request request_;
  // Of a body that is not chunked, which goes past the parser and so is copied once less.
  std::optional<std::uint64_t> unread_;
  std::function<void(BodyPiece)> consume_;
  Response response_;
  std::string output_;
  Instant linger_until_;
  bool keep_alive_ = false;
  bool owes_continue_ = false;
  bool writing_ = false;
  bool timed_out_ = false;
};

}  // namespace

void start_session(Socket socket, SessionContext& context) {
  std::make_shared<Session>(std::move(socket), context)->start();
}

}  // namespace aid::http
