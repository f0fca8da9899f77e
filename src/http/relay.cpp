#include "http/relay.h"

#include <fmt/core.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/text.h"
#include "base/units.h"
#include "http/session.h"

namespace aid::http {
namespace {

namespace asio = boost::asio;
namespace wire = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::uint64_t kLargestAnswer = 8 * kMiB;

// Empty for no bytes, since a chunk of none would end the body.
std::string as_chunk(std::string_view bytes) {
  return bytes.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
}

// Its state belongs to the network thread.
class AsioRelay final : public Relay, public std::enable_shared_from_this<AsioRelay> {
 public:
  explicit AsioRelay(const Socket::executor_type& network)
      : resolver_(network), socket_(network), timer_(network) {}

  void open(Address server, std::string target, Deadline deadline, Done done) override {
    begin_step(fmt::format("POST {} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n"
                           "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n",
                           target, server.text()),
               true, deadline, std::move(done), [this, server] { connect(server); });
  }

  void send(std::string bytes, Deadline deadline, Done done) override {
    begin_step(as_chunk(bytes), false, deadline, std::move(done), [this] { write(); });
  }

  void finish(std::string bytes, Deadline deadline, Done done) override {
    begin_step(as_chunk(bytes) + "0\r\n\r\n", true, deadline, std::move(done), [this] { write(); });
  }

  void cancel() override {
    asio::post(socket_.get_executor(), [self = shared_from_this()] {
      self->give_up(fail(Fault::kConflict, "relay_cancelled"));
    });
  }

 private:
  void begin_step(std::string output, bool awaits_answer, Deadline deadline, Done done,
                  std::function<void()> begin) {
    asio::post(socket_.get_executor(),
               [this, self = shared_from_this(), bytes = std::move(output), awaits_answer, deadline,
                then = std::move(done), first = std::move(begin)]() mutable {
                 output_ = std::move(bytes);
                 awaits_answer_ = awaits_answer;
                 done_ = std::move(then);
                 watch(deadline);
                 first();
               });
  }

  void watch(Deadline deadline) {
    timer_.expires_at(deadline.instant());
    timer_.async_wait([weak = weak_from_this()](error_code error) {
      const auto self = weak.lock();
      if (!error && self && self->timer_.expiry() <= now()) {
        self->give_up(fail(Fault::kTimeout, "relay_failed", "it did not answer in time"));
      }
    });
  }

  void connect(const Address& server) {
    resolver_.async_resolve(
        server.host, std::to_string(server.port),
        [this, self = shared_from_this()](error_code error,
                                          const tcp::resolver::results_type& all) {
          if (goes_on_after(error)) {
            asio::async_connect(socket_, all,
                                [this, self](error_code refusal, const tcp::endpoint& /*chosen*/) {
                                  on_connected(refusal);
                                });
          }
        });
  }

  void on_connected(error_code error) {
    if (goes_on_after(error)) {
      socket_.set_option(tcp::no_delay(true), error);
      write();
    }
  }

  void write() {
    asio::async_write(socket_, asio::buffer(output_),
                      [this, self = shared_from_this()](error_code error, std::size_t /*size*/) {
                        // A server that has stopped reading may have said why.
                        if (error || awaits_answer_ || socket_.available(error) > 0) {
                          read_answer();
                        } else {
                          end_step(std::nullopt);
                        }
                      });
  }

  void read_answer() {
    parser_ = std::make_unique<wire::response_parser<wire::string_body>>();
    parser_->body_limit(kLargestAnswer);
    wire::async_read(socket_, input_, *parser_,
                     [this, self = shared_from_this()](error_code error, std::size_t /*size*/) {
                       if (goes_on_after(error)) {
                         end_step(take_answer());
                       }
                     });
  }

  std::optional<Response> take_answer() {
    auto message = parser_->release();
    if (message.result() == wire::status::continue_) {
      return std::nullopt;
    }
    Response answer{.status = static_cast<int>(message.result_int()),
                    .body = std::move(message.body())};
    for (const auto& field : message) {
      answer.headers.emplace_back(to_lower(field.name_string()), field.value());
    }
    return answer;
  }

  bool goes_on_after(error_code error) {
    if (error) {
      give_up(fail(Fault::kUnavailable, "relay_failed", error.message()));
    }
    return static_cast<bool>(done_);
  }

  // It does not wait for the operation to end, since nothing can cut the look-up of a name short.
  void give_up(const std::unexpected<Error>& why) {
    error_code ignored;
    resolver_.cancel();
    socket_.close(ignored);
    end_step(why);
  }

  void end_step(Result<std::optional<Response>> outcome) {
    timer_.expires_at(Instant::max());
    if (const Done done = std::exchange(done_, {})) {
      done(std::move(outcome));
    }
  }

  tcp::resolver resolver_;
  Socket socket_;
  asio::steady_timer timer_;
  std::string output_;
  boost::beast::flat_buffer input_;
  std::unique_ptr<wire::response_parser<wire::string_body>> parser_;
  bool awaits_answer_ = false;
  Done done_;
};

}  // namespace

std::shared_ptr<Relay> relay_on(const Socket::executor_type& network) {
  return std::make_shared<AsioRelay>(network);
}

}  // namespace aid::http
