-- wrk script: as upload.lua, but no two bodies are the same, so that no scanner's cache can answer.
local file = assert(io.open(os.getenv("BODY"), "rb"))
local rest = file:read("*a"):sub(1, -33)
file:close()

local began, sent = os.time(), 0
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/octet-stream"
wrk.headers["Authorization"] = "Bearer " .. os.getenv("KEY")

function request()
  sent = sent + 1
  return wrk.format(nil, nil, nil, rest .. string.format("%016d%016d", began, sent))
end
