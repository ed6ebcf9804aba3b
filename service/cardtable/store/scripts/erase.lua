#!lua flags=allow-oom
-- Removes every trace of a table, if it is still at the given revision. An empty revision stands
-- for a table that is already gone, and has left a timer behind.
local table_key, log, timers, index, claims, unpacked, packed, archived = unpack(KEYS)
local id, revision, entry_size, claim_size = unpack(ARGV)

local current = redis.call('HMGET', table_key, 'revision', 'index', 'claims')
if current[1] and current[1] ~= revision then
  return 0
end

local function remove_each(command, key, joined, size)
  for at = 1, #joined, size do
    redis.call(command, key, joined:sub(at, at + size - 1))
  end
end

remove_each('ZREM', index, current[2] or '', tonumber(entry_size))
remove_each('HDEL', claims, current[3] or '', tonumber(claim_size))
redis.call('ZREM', timers, id)
redis.call('ZREM', unpacked, id)
redis.call('ZREM', packed, id)
redis.call('UNLINK', table_key, log)
-- This tells a replica with no archive that a table which it cannot find may still exist.
if archived then
  redis.call('SET', archived, '')
end
return 1
