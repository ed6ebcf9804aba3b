#!lua
-- Adds to a count that lasts for a period from its first use, unless it is at its limit.
local most, period, add = unpack(ARGV)
local count = tonumber(redis.call('SET', KEYS[1], 0, 'NX', 'GET', 'PX', period) or 0)
if count >= tonumber(most) then
  return 0
end
redis.call('SET', KEYS[1], count + add, 'KEEPTTL')
return 1
