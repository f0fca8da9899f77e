#pragma once

#include "base/json.h"
#include "reconcile/job_checks.h"

namespace aid::reconcile {

// The jobs that an id or a blob's key stands for, most urgent first, each with its Advice.
// kInvalid if it is no id, and kNotFound if nothing has it.
[[nodiscard]] Result<json::Array> explain(db::Database& database, Queue& queue, std::string_view id,
                                          Duration grace, const std::string& data_dir);

// Gives each command in `text` the --data-dir of a local stack, so that it can be pasted.
[[nodiscard]] std::string with_data_dir(std::string_view text, const std::string& data_dir);

}  // namespace aid::reconcile
