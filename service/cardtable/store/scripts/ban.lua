#!lua
-- Merges a player's record into this copy of the bans, and notes that its bucket has changed.
-- A record begins with two times of 15 digits: of the latest ban, and of the latest change.
local records, changes = unpack(KEYS)
local name, record, bucket = unpack(ARGV)

local kept = redis.call('HMGET', records, name, 'head')
local old = kept[1] or record
local function later(first, last)
  return tonumber(old:sub(first, last)) > tonumber(record:sub(first, last)) and old or record
end
-- Each part is merged by itself, so an unban that races with a ban cannot revive a token.
local merged = later(1, 15):sub(1, 15) .. later(16, 30):sub(16)

-- Counting on from the time keeps changes in order even when a failover has lost some.
local head = string.format('%.0f', math.max((kept[2] or 0) + 1, tonumber(record:sub(16, 30))))
redis.call('HSET', records, name, merged, 'head', head)
redis.call('ZADD', changes, head, bucket)
return 1
