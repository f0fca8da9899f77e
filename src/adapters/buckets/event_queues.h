#pragma once

#include "adapters/web/credential.h"
#include "contracts/bucket.h"

namespace aid::adapters {

// As with AWS's own clients, the settings say where SQS is, and the URL only names the queue.
[[nodiscard]] Result<std::unique_ptr<EventQueue>> make_sqs_events(const web::Lookup& settings,
                                                                  const std::string& url);
[[nodiscard]] Result<std::unique_ptr<EventQueue>> make_azure_events(const web::Lookup& settings,
                                                                    bool allows_shared_key,
                                                                    const std::string& name);

}  // namespace aid::adapters
