#pragma once

#include <map>

#include "contracts/queue.h"
#include "simulation/simulator.h"

namespace aid::simulation {

// Its messages duplicate, come in any order, show early and vanish, and its calls fail either way.
class UnreliableQueue final : public Queue {
 public:
  [[nodiscard]] std::size_t sends_at_once() const override { return 3; }
  std::vector<Result<>> send(std::string_view queue, std::span<const std::string> bodies) override;
  Result<std::vector<Delivery>> receive(std::string_view queue, std::size_t most,
                                        Duration visibility) override;
  std::vector<Result<Receipt>> hide(std::string_view queue,
                                    std::span<const Hiding> messages) override;
  std::vector<Result<>> remove(std::string_view queue, std::span<const Receipt> receipts) override;
  Result<std::uint64_t> depth(std::string_view queue) override;
  std::unique_ptr<Interface> watch(std::string_view /*queue*/,
                                   std::function<void()> /*hint*/) override {
    return nullptr;
  }

  void put(const std::string& queue, const std::string& body);
  [[nodiscard]] bool shows_any(std::string_view queue) const;

  // Each queue and body that was ever sent, for late copies and forgeries.
  std::vector<std::pair<std::string, std::string>> history;

 private:
  struct Message {
    std::string queue;
    std::string body;
    Duration visible_at{};
    int receipts = 0;
  };

  [[nodiscard]] Result<Message*> held_by(const Receipt& receipt);

  std::map<std::string, Message> messages_;
  int last_id_ = 0;
};

}  // namespace aid::simulation
