#!lua flags=no-writes
-- Reads several ranges of a shard's index. Each is given as where it starts and where it ends.
local command, most = ARGV[1], ARGV[2]

local ranges = {}
for at = 3, #ARGV, 2 do
  ranges[#ranges + 1] = redis.call(command, KEYS[1], ARGV[at], ARGV[at + 1], 'LIMIT', 0, most)
end
return ranges
