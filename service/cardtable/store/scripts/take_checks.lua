#!lua flags=allow-oom
-- As take_due.lua, but it also takes what a step back of the clock has left too far ahead.
local checks = KEYS[1]
local now, horizon, lease_end, most = unpack(ARGV)

local taken = redis.call('ZRANGEBYSCORE', checks, 0, now, 'LIMIT', 0, most)
if not taken[1] then
  taken = redis.call('ZRANGEBYSCORE', checks, horizon, '+inf', 'LIMIT', 0, most)
end
for _, id in ipairs(taken) do
  redis.call('ZADD', checks, lease_end, id)
end
return taken
