#!lua flags=allow-oom
-- Replaces a table's log and receipts with their packed forms, if it is still at the given revision.
local table_key, log, unpacked, packed = unpack(KEYS)
local id, revision, now, packed_log, packed_receipts = unpack(ARGV, 1, 5)

local current = redis.call('HMGET', table_key, 'revision', 'packed')
if current[1] ~= revision or current[2] == revision then
  return 0
end

-- The hash is made anew, since one that has lost a thousand fields keeps the room for them.
local fields = {'packed', revision, 'log', packed_log, 'receipts', packed_receipts}
for at, value in ipairs(redis.call('HMGET', table_key, unpack(ARGV, 6))) do
  if value then
    fields[#fields + 1] = ARGV[5 + at]
    fields[#fields + 1] = value
  end
end
redis.call('ZADD', packed, now, id)
redis.call('UNLINK', table_key, log)
redis.call('HSET', table_key, unpack(fields))
redis.call('ZREM', unpacked, id)
return 1
