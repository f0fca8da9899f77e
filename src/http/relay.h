#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/address.h"
#include "base/deadline.h"
#include "base/interface.h"
#include "http/message.h"

namespace aid::http {

// One POST to another server, whose body is sent on as it arrives. Between steps it holds no
// thread. Callable from any thread, one step at a time. Destroying it hangs up.
class Relay : public Interface {
 public:
  // A step ends with a fault, with the other server's answer, or with neither if that takes more of
  // the body. This is called on the network thread, so it must not block.
  using Done = std::function<void(Result<std::optional<Response>>)>;

  // Sends the head, and lets the other server refuse before it gets any of the body.
  virtual void open(Address server, std::string target, Deadline deadline, Done done) = 0;
  virtual void send(std::string bytes, Deadline deadline, Done done) = 0;
  // Sends the last bytes, and waits for the answer.
  virtual void finish(std::string bytes, Deadline deadline, Done done) = 0;
  // Hangs up at any time. A step that is under way ends with a fault.
  virtual void cancel() = 0;
};

}  // namespace aid::http
